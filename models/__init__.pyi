from .choices.annotator import ModelAnnotator as ModelAnnotator
from .choices.annotator import Question as Question
from .choices.annotator import SimulatedAnnotator as SimulatedAnnotator
from .choices.distribution import Selections as Selections
from .choices.response import ResponseModel as ResponseModel
from .lists.distribution import SwirlList as SwirlList
from .lists.swirl import Swirl as Swirl
from .priors import Prior as Prior
