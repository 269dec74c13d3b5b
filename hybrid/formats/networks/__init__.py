"""Files of Bayesian networks, read as models.

pyAgrum's readers would not do: they keep seven digits, refuse states such as `<5`, take the last
of two rows that contradict each other, and misread the rows of XDSL.
"""

from hybrid.formats.networks.bif import read_bif
from hybrid.formats.networks.declared import Declared
from hybrid.formats.networks.hugin import read_hugin
from hybrid.formats.networks.source import network_source
from hybrid.formats.networks.xdsl import read_xdsl

_READERS = {"net": read_hugin, "bif": read_bif, "xdsl": read_xdsl}


def network_model(text: str, path: str) -> str:
    network = Declared(text, path)
    _READERS[path.rpartition(".")[2].lower()](network)
    return "".join(network_source(network.nodes()))
