"""Whatever answers a prompt: a model's API, an agent's command, or a folder of files."""
