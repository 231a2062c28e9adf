"""All that a plug-in needs to import. docs/extending.md shows how each is used."""

from flap.config.settings import Job as Job
from flap.config.settings import Settings as Settings
from flap.pipelines.experiment import Experiment as Experiment
from flap.pipelines.graph import Part as Part
from flap.pipelines.graph import recipe as recipe
from flap.pipelines.predictors import Checker as Checker
from flap.pipelines.predictors import Inputs as Inputs
from flap.pipelines.predictors import Loading as Loading
from flap.pipelines.predictors import Predictor as Predictor
from flap.pipelines.readers import add_reading as add_reading
from flap.pipelines.registry.records import Extension as Extension
from flap.pipelines.registry.records import Family as Family
from flap.pipelines.registry.records import Metric as Metric
from flap.pipelines.registry.records import Reader as Reader
from flap.pipelines.registry.records import Signal as Signal
from flap.pipelines.registry.records import Task as Task
from flap.runtime.stage import Stage as Stage
from flap.store.pretrained import Pretrained as Pretrained
