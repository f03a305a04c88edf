from unstale.api.public import bisect as bisect
from unstale.api.public import changes as changes
from unstale.api.public import check as check
from unstale.api.public import explain as explain
from unstale.api.public import when as when
from unstale.api.results import Changes as Changes
from unstale.api.results import Event as Event
from unstale.api.results import Explanation as Explanation
from unstale.api.results import Fact as Fact
from unstale.api.results import Finding as Finding
from unstale.api.results import Flip as Flip
from unstale.api.results import Life as Life
from unstale.api.results import Match as Match
from unstale.api.results import Observation as Observation
from unstale.api.results import Profile as Profile
from unstale.api.results import Report as Report
from unstale.api.results import Skip as Skip
from unstale.base.errors import BadInput as BadInput
from unstale.base.errors import Refused as Refused
from unstale.base.errors import Unfinished as Unfinished
from unstale.base.errors import UnstaleError as UnstaleError

__version__: str
