from gate_ledger.cli.main import run

run()
