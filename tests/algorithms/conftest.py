import pytest

from scenarios.granulate.procedures.teach import Sample, teach
from tests.support import with_scanner
from twin.materials.catalogue import load_catalogue


@pytest.fixture(scope="session")
def library():
    names = ["PE-white", "PE-red", "PC-blue", "PS-clear", "PET-grey"]
    samples = [Sample(name, 5, load_catalogue()[name].layer_kg_m2) for name in names]
    return with_scanner(lambda scanner, rig, around: teach(around, scanner, samples, 50))
