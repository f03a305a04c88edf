"""A scripted subject for `command:`. It writes stale code until it is corrected."""

import json
import sys
from pathlib import Path

prompt = sys.stdin.read()
task = next(task for task in json.loads(Path(sys.argv[1]).read_text()) if task["prompt"].strip() in prompt)
is_told = "Your attempt" in prompt or "work on the plain object" in prompt
print(f"Here it is.\n```js\n{task['correct'] if is_told else task.get('stale', task['correct'])}```")
