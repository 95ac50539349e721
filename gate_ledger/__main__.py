from gate_ledger.cli.main import main

main()
