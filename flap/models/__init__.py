"""The models that tasks share. They train and decode in a plain process, without Ray."""

import logging

# Saving a model imports DeepSpeed, which would warn a laptop's user that there is no GPU.
logging.getLogger("DeepSpeed").addFilter(lambda log: "Setting accelerator" not in log.getMessage())
