from symnet.api.equations import equations
from symnet.formats.network_file import load, save
from symnet.model.activations import Activation
from symnet.model.errors import SymnetError
from symnet.model.network import Network
