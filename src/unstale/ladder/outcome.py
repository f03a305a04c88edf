"""How an observation ends, for code that reads results and runs nothing."""

from typing import Literal

Outcome = Literal["pass", "fail", "unmeasured"]

PRINTED, NOT_PRINTED = "it printed: ", "it did not print: "
"""Start the error of a snippet that ran to its end, but whose output was not as it expects."""

NOT_INSTALLED, SANDBOX_REFUSED = "not installed: ", "the sandbox refused it: "
"""Start two of the reasons for which a rung is unmeasured."""
