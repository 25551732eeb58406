from .choices.gaussian import Gaussian as Gaussian
from .choices.learner import Learner as Learner
from .diagnostics import Diagnostics as Diagnostics
from .fitting import fit as fit
from .replicates import Execution as Execution
from .result import Fit as Fit
from .storage import load as load
