"""Triples from files and Python objects."""

import csv
import gzip

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from netemb import kg
from relations import random_triples

TRIPLES = [("ann", "knows", "bob"), ("bob", "likes", "cy"), ("cy", "knows", "ann")]


def text(pattern, top=""):
    return top + "".join(pattern.format(h=h, r=r, t=t, i=i) for i, (h, r, t) in enumerate(TRIPLES))


def read_text(tmp_path, contents, **options):
    path = tmp_path / "t.txt"
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return kg.read(path, **options)


@pytest.mark.parametrize(
    ("contents", "options"),
    [
        (text("{h}\t{r}\t{t}\n"), {}),
        (text("{h}  {r} {t} \r\n\r\n"), {}),
        (text('"{h}";"{r}";"{t}";\r', "\ufeff"), {}),
        (text("{h}|{r}|{t}\n# a remark\n", "% made today\n"), {}),
        (gzip.compress(text("{h},{r},{t}\n").encode()), {}),
        (text("{h},{r},{t}\n", "head,relation,tail\n"), {}),
        (text("{h},{r},{t}\n", "My graph\nSubject,Predicate,Object\n"), {}),
        (text("{h},{r},{t}\n", "sep=,\ns,p,o\n"), {}),
        (text("{h},{r},{t}\n", "drug,interaction,target\n"), {}),
        (text("{h},{r},{t}\n", "from,how,to\n"), {}),
        (text("{h},{t},{r}\n", "source,target,type\n"), {}),
        (text("{h},{t},{r}\n", ":START_ID,:END_ID,:TYPE\n"), {}),
        (text("{h},{t},{r}\n", "entity1,entity2,relation\n"), {}),
        (text("{h} {t} {r}\n", "# head tail relation\n"), {}),
        (text("{i},{h},{r},{t}\n", ",head,relation,tail\n"), {}),
        (text("{i},{h},{r},{t}\n", ",0,1,2\n"), {}),
        (text("{t},0.5,{r},{h}\n", "tail_id,score,relation_id,head_id\n"), {}),
        (text("{h},{r},{t}\n", "x,y,z\n"), {"header": True}),
        (text("{h},{t},{r}\n", "x,z,y\n"), {"relation_column": "y"}),
        (text("{h} {t} {r}\n", "3\n"), {"relation_column": 2, "skip_lines": 1}),
        (text("{i} {h} {r} {t}\n"), {"head_column": 1, "relation_column": 2, "tail_column": 3}),
        (text("{h}:{r}:{t}\n"), {"delimiter": ":"}),
    ],
)
def test_files_as_people_save_them(tmp_path, contents, options):
    triples = read_text(tmp_path, contents, **options)
    assert list(triples) == TRIPLES
    assert (triples.entities, triples.relations) == (["ann", "bob", "cy"], ["knows", "likes"])


@pytest.mark.parametrize(
    "rows",
    [
        [("head", "opposes", "tail"), ("up", "opposes", "down")],
        [("person", "type", "entity"), ("ann", "type", "person")],
        [("0", "1", "2"), ("3", "4", "5"), ("6", "7", "8"), ("007", "4", "5")],
        [("New York", "is in", "the USA"), ("Oslo", "is in", "Norway")],
        [("#ai", "near", "#ml"), ("#ml", "near", "#ai"), ("x", "near", "#ai")],
    ],
)
def test_triples_that_look_like_headers_or_comments(tmp_path, rows):
    contents = "".join("\t".join(row) + "\n" for row in rows)
    options = {"comments": False} if rows[0][0] == "#ai" else {}
    assert list(read_text(tmp_path, contents, **options)) == rows


def test_n_triples_and_joined_files(tmp_path):
    assert list(read_text(tmp_path, '<a> <p> <b> .\n<b> <p> "x y" .\n')) == [
        ("<a>", "<p>", "<b>"),
        ("<b>", "<p>", "x y"),
    ]
    assert list(read_text(tmp_path, 2 * text("{h},{r},{t}\n", "h,r,t\n"))) == 2 * TRIPLES


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("", "t.txt:1: the file is empty"),
        ("head,relation,tail\n", "t.txt:1: the file has no triples"),
        ("a,b\nb,c\n", "t.txt:1: 2 fields, where a triple needs"),
        ("a,r,b\n\nb,r\n", "t.txt:3: 2 fields, where a triple needs"),
        ("a,r,b\n" * 500 + "b,r,c,d\n", "t.txt:501: 4 fields, where the first row has 3"),
        ("a,r,b\nb,,c\n", "t.txt:2: the relation is missing"),
        ("a,r,b,1\nb,r,c,2\n", "t.txt:1: 4 columns.*set head_column"),
        ('a,r,b\n"b,r,c\n', "t.txt:2: a quote opens"),
        ('a,r,b\n"b\nx",r,c\n', "t.txt:2: a quoted id runs over"),
        ("a,r,b\n#ai,r,c\n", "t.txt:2: '#ai' may be an id"),
        ("a,r,b\n".encode("utf-16"), "t.txt:1: .*save the file as UTF-8"),
        (gzip.compress(b"a,r,b\n" * 99)[:-9], r"t.txt:\d+: .*gzip"),
    ],
)
def test_a_malformed_line_gives_file_line_and_cause(tmp_path, contents, message):
    with pytest.raises(ValueError, match=message):
        read_text(tmp_path, contents)


def test_the_order_head_tail_relation_is_noticed(tmp_path):
    triples = random_triples(200, 40, 3)
    swapped = [(h, t, r) for h, r, t in triples]
    contents = "".join(" ".join(row) + "\n" for row in swapped)
    for read in (
        lambda **how: read_text(tmp_path, contents, **how),
        lambda **how: kg.read(swapped, **how),
    ):
        with pytest.raises(ValueError, match="set relation_column=2"):
            read()
        assert list(read(relation_column=2)) == triples
        assert list(read(relation_column=1)) == swapped


ids = st.text(st.characters(codec="utf-8", exclude_characters="\0\r\n"), min_size=1, max_size=15)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(ids, ids, ids), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_any_quoted_ids_come_back(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "quoted.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows(rows)
    assert list(kg.read(path, delimiter=delimiter, header=False)) == rows


def columns(*names):
    return dict(zip(names, map(list, zip(*TRIPLES, strict=True)), strict=True))


@pytest.mark.parametrize(
    "make",
    [
        lambda: iter(TRIPLES),
        lambda: list(map(list, TRIPLES)),
        lambda: np.array(TRIPLES),
        lambda: np.array(TRIPLES, [("s", "U9"), ("p", "U9"), ("o", "U9")])[["o", "s", "p"]],
        lambda: pd.DataFrame(TRIPLES),
        lambda: pd.DataFrame(columns("head", "relation", "tail")).iloc[:, ::-1].assign(year=1),
        lambda: pd.DataFrame(columns("x", "y", "z")).astype("category"),
        lambda: pl.DataFrame(columns("subject", "predicate", "object")),
        lambda: pa.table(columns("source", "type", "target")).select([0, 2, 1]),
    ],
)
def test_python_objects(make):
    triples = kg.read(make())
    assert list(triples) == TRIPLES
    assert triples.rows.tolist() == [[0, 0, 1], [1, 1, 2], [2, 0, 0]]


def test_ids_keep_their_types():
    triples = [(5, "r", (1, 2)), (2**70, 0, 5)]
    assert list(kg.read(triples)) == triples
    assert kg.read(np.array([[9, 0, 4], [4, 0, 2]])).entities == [9, 4, 2]


@pytest.mark.parametrize(
    ("source", "options", "error", "message"),
    [
        ([], {}, ValueError, "no triples"),
        (pd.DataFrame(columns=["h", "r", "t"]), {}, ValueError, "no triples"),
        ([("a", "b")], {}, ValueError, "2 columns, where a triple needs"),
        ([*TRIPLES, ("a", "b")], {}, ValueError, "triple 3 has 2 items"),
        ([*TRIPLES, ("a", "r", None)], {}, ValueError, "triple 3: the tail is missing"),
        (pd.DataFrame([(1, 2, 3), (1, np.nan, 3)]), {}, ValueError, "1: the relation is missing"),
        ([(1, "r", "1")], {}, ValueError, "match only as text"),
        (np.zeros((3, 9), int), {}, ValueError, "pass its transpose"),
        (("a", "r", "b"), {}, TypeError, "not a str"),
        ({"a": 1}, {}, TypeError, "from a dict"),
        (TRIPLES, {"header": True}, ValueError, "does not apply to a Python object"),
        (TRIPLES, {"head_column": 1, "tail_column": 1}, ValueError, "named twice"),
        (TRIPLES, {"head_column": "who"}, ValueError, "not among the 3 columns"),
    ],
)
def test_bad_objects(source, options, error, message):
    with pytest.raises(error, match=message):
        kg.read(source, **options)


@pytest.mark.parametrize(
    ("top", "row", "message"),
    [
        ("head,relation,tail,split", "{h},{r},{t},test", "may mark test triples"),
        ("source,target,weight", "{h},{t},0.5", "seems to hold weights"),
        ("head_name,head_id,relation,tail_id", "x,{h},{r},{t}", "could be meant"),
        ("V1,V2,V3", "{h},{r},{t}", ":1: .*set header=True"),
        ("200", "{h} {t} {r}", ":1: .*OpenKE"),
        ("", "{r},{h},{t}", "set relation_column=0"),
    ],
)
def test_layouts_that_would_give_false_facts(tmp_path, top, row, message):
    rows = [row.format(h=h, r=r, t=t) for h, r, t in random_triples(200, 40, 3)]
    with pytest.raises(ValueError, match=message):
        read_text(tmp_path, "\n".join([top, *rows]))


def test_the_surest_names_win_and_a_full_stop_is_no_part_of_a_tail(tmp_path):
    contents = text("1990,2000,{h},{r},{t}\n", "start,end,subject,predicate,object\n")
    assert list(read_text(tmp_path, contents)) == TRIPLES
    assert read_text(tmp_path, "<a> <p> <b>.\n<b> <p> <a>.\n").entities == ["<a>", "<b>"]


def test_a_frame_whose_first_triple_became_its_header():
    with pytest.raises(ValueError, match="header=None"):
        kg.read(pd.DataFrame(TRIPLES[1:], columns=TRIPLES[0]))


def test_evaluation_counts_what_the_model_has_seen_and_takes_a_column_order():
    triples = list(dict.fromkeys(random_triples(200, 40, 3)))
    model = kg.train(triples[20:], dim=4, epochs=1, seed=0)
    assert (model.evaluate(triples[:20]).known, model.evaluate(triples[:25]).known) == (0, 5)
    swapped = [(h, t, r) for h, r, t in triples[:20]]
    assert model.evaluate(swapped, relation_column=2) == model.evaluate(triples[:20])
