"""Knowledge-graph embeddings: TransE, TransR, DistMult, ComplEx and RotatE."""

from netemb.kg._evaluation import Evaluation, Metrics
from netemb.kg._model import Model, load
from netemb.kg._train import train
from netemb.kg._triples import Triples, read

__all__ = ["Evaluation", "Metrics", "Model", "Triples", "load", "read", "train"]
