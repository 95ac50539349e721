"""The order of the steps, and what each may skip."""
