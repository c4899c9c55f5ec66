"""Every reader gives an InputError or a right result for mutated input. `fuzz.py` does the same for longer."""

import json
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def test_mutated_input_is_refused_or_works():
    done = subprocess.run([sys.executable, HERE / "fuzz.py", "--inputs", "60"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(results) == 19
    assert {result["reader"]: result["faults"] for result in results if result["faults"]} == {}
    assert all(result["accepted"] and result["refused"] for result in results)
