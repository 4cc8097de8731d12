"""Labels from files as people save them, and from Python objects."""

import gzip

import numpy as np
import pandas as pd
import polars as pl
import pytest
from netemb._files import write_table
from netemb._labels import read_labels

TEAMS = {"ada": ["red"], "bob": ["blue"], "cy": ["red", "blue"]}
BODY = "ada,red\nbob,blue\ncy,red\ncy,blue\n"


def from_text(folder, text, *more):
    path = folder / "labels.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_labels(path, *more)


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        "node,label\n" + BODY,
        "name,team\n" + BODY,
        ",team\n" + BODY,
        "\ufeffId;Class\r\n" + BODY.replace(",", ";").replace("\n", "\r\n"),
        "# who plays where\n" + BODY.replace(",", "\t") + "\n\n",
        "ada,red\nbob,blue\ncy,red,blue\n",
        ",0\n" + BODY,
        "Teams\nnode,label\n" + BODY,
        BODY + "dee,NA\neve,NaN\nfay,#N/A\n",
        "index,node,label\n0,ada,red\n1,bob,blue\n2,cy,red\n3,cy,blue\n",
        "node,label,split\n" + BODY.replace("\n", ",train\n"),
        "node,genre,split\n" + BODY.replace("\n", ",train\n"),
        ",label,age\n" + BODY.replace("\n", ",7\n"),
        BODY + "cy,red\ndee,\n",
        "label,node\nred,ada\nblue,bob\nred,cy\nblue,cy\n",
        ",node,team\n0,ada,red\n1,bob,blue\n2,cy,red\n3,cy,blue\n",
        "id,age,group\nada,36,red\nbob,7,blue\ncy,9,red\ncy,9,blue\n",
        gzip.compress(BODY.encode()),
    ],
)
def test_every_layout_gives_the_same_labels(tmp_path, text):
    assert from_text(tmp_path, text) == TEAMS


def test_a_first_row_that_is_data_is_kept(tmp_path):
    assert from_text(tmp_path, "ada,group\nbob,group\n") == {"ada": ["group"], "bob": ["group"]}
    assert from_text(tmp_path, "0,1\n1,0\n2,0\n") == {"0": ["1"], "1": ["0"], "2": ["0"]}


def test_words_that_only_look_missing_and_lists_of_numbers(tmp_path):
    assert from_text(tmp_path, "1,EU\n2,NA\n3,None\n") == {"1": ["EU"], "2": ["NA"], "3": ["None"]}
    assert from_text(tmp_path, "1 4\n2 4 5\n3 None\n") == {"1": ["4"], "2": ["4", "5"]}


def test_a_column_is_chosen_by_name_or_position(tmp_path):
    text = "id,town,team\nada,Rome,red\nbob,Oslo,blue\n"
    with pytest.raises(ValueError, match=r"labels\.csv:\d: .*label_column"):
        from_text(tmp_path, text)
    assert from_text(tmp_path, text, None, "team") == {"ada": ["red"], "bob": ["blue"]}
    assert from_text(tmp_path, text, "town", 2) == {"Rome": ["red"], "Oslo": ["blue"]}
    with pytest.raises(ValueError, match="there is no column '9'"):
        from_text(tmp_path, text, None, 9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("node,label\nada,red\n,blue\n", ":3: the node is missing"),
        ("node,label\nada,red\nbob,blue,green\n", ":3: 3 fields"),
        ("node,label\n", "no line has both"),
        (",airport,label\n0,OSL,a\n1,FCO,b\n", "node_column"),
        ("name,id,label\nada,1,a\nbob,2,b\n", "node_column"),
        ("id,x,y,team\n1,0.5,2,a\n2,1,3,b\n", "label_column"),
        ("1,Drama\n2,Action|Comedy\n", ":2: .*several labels"),
        ("1 Theory\n2 Neural Networks\n", ":2: .*one with a space"),
        ('{"1": "a", "2": "b"}', "JSON"),
        ("ada\nbob\n", "no line has both"),
    ],
)
def test_faults_name_the_line(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        from_text(tmp_path, text)


def test_objects():
    pairs = [line.split(",") for line in BODY.split()]
    frames = [pd.DataFrame(pairs), pl.DataFrame(pairs, ["n", "l"], orient="row")]
    for source in (TEAMS, pairs, np.array(pairs), pd.Series(TEAMS), *frames):
        assert read_labels(source) == TEAMS
    assert read_labels({1: np.int64(2), 3: None, 4: np.nan, 5: pd.NA}) == {1: [2]}
    with pytest.raises(TypeError, match="whose they are"):
        read_labels(["ab", "cd"])


def test_tables_hold_no_formulas(tmp_path):
    write_table(tmp_path / "t.csv", [("id", "value"), ("=1+1", -2), ("a,b", 3)])
    assert (tmp_path / "t.csv").read_text() == 'id,value\n\'=1+1,-2\n"a,b",3\n'
