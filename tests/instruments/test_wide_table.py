import numpy as np
import pytest

from instruments.errors import InputError
from instruments.files.wide_table import read_wide_table

CLEAN = "id,group,900,910.5,920\na,PE,0.5,0.25,\nb,Grün,0.1,0.2,0.3\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def read(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_wide_table(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SEMICOLONS,
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("id,group", " ID , Group"),
        "Pellets, 2026\n\n" + CLEAN.replace("\nb", "\n,,,,\n\nb"),
        "sep=;\n" + SEMICOLONS,
        CLEAN.replace("0.25,", '"0,25",N/A').replace("900", "900 nm"),
        "id,group,920,910.5,900\na,PE,,25%,50%\nb,Grün,0.3,0.2,0.1\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    table = read(tmp_path, content)
    assert table.labels == {"id": ["a", "b"], "group": ["PE", "Grün"]}
    assert table.axis.tolist() == [900, 910.5, 920]
    np.testing.assert_array_equal(table.values, [[0.5, 0.25, np.nan], [0.1, 0.2, 0.3]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("0.2,", "O.2,"), r"table.csv:3: column 910.5: 'O.2' is not a number"),
        (CLEAN[:-9], "table.csv:3: this row has 3 cells"),
        (CLEAN.replace("0.1,0.2", "0,1,0,2"), "table.csv:3: this row has 7 cells"),
        (CLEAN.replace("920", "900"), "table.csv:1: there are two columns headed '900"),
        (SEMICOLONS.replace("920", "1,000"), "the axis turns back"),
        (CLEAN.splitlines()[0], "no rows"),
        ("", "no header"),
    ],
)
def test_a_bad_table_names_the_place(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)
