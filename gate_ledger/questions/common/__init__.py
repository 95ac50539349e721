"""What several questions share. Nothing here is a command."""
