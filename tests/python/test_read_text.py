"""Text files as people save them: the right graph, or an error that names line and cause."""

import gzip
import inspect
import itertools
import subprocess
import sys

import netemb
import pytest
from commands import cli, flags
from graph_checks import edges_of, spelled
from netemb import _core


@pytest.fixture
def read(tmp_path):
    def read(content, name="edges.txt", **options):
        """' / ' separates lines. The command line must agree with Python."""
        if isinstance(content, str):
            content = content.replace(" / ", "\n").encode() + b"\n"
        (tmp_path / name).write_bytes(content)
        command = cli("info", tmp_path / name, *flags(options), check=False)
        try:
            graph = netemb.read_graph(tmp_path / name, **options)
        except (ValueError, MemoryError):
            assert command.returncode > 0
            assert command.stderr.count("\n") == 1
            raise
        assert command.stdout == graph.summary() + "\n"
        return graph

    return read


def test_signature_equals_option_table():
    parameters = list(inspect.signature(netemb.read_graph).parameters.values())[1:-2]
    shown = [(p.name, "auto" if p.default is None else str(p.default)) for p in parameters]
    assert shown == _core.read_option_defaults()
    for name, _ in shown:
        assert name in netemb.read_graph.__doc__


@pytest.mark.parametrize(
    "content",
    [
        "a b / b c",
        "a,b / b,c",
        "a;b / b;c",
        "a|b / b|c",
        "a\tb / b\tc",
        "  a    b  / b \t c",
        "a\tb / b c",
        "a\t\tb / b\t\tc",
        "a , b / b, c",
        "a,b, / ,, / b,c,,",
        '"a","b" / "b","c"',
        '"a" "b" / "b" "c"',
        "# made by x, y / %another /  / a b / # more words / b c",
        "#comment / a,b / ######## / b,c",
        "#Exported by me, today / a,b / b,c",
        "a b # first / b c # second one",
        "a -> b / b -> c",
        "a b {} / b c {}",
        "a b knows / b c likes",
        "a,b,2024-01-05 / b,c,2024-01-06",
        "a,b,x;y / b,c,z;w",
        "source,target / a,b / b,c",
        "0,1 / a,b / b,c",
        "SOURCE TARGET / a b / b c",
        "from;to / a;b / b;c",
        "Target,Source / b,a / c,b",
        "node1,node2 / a,b / b,c",
        "team_a,team_b / a,b / b,c",
        "character1,character2 / a,b / b,c",
        "buyer,seller / a,b / b,c",
        "follower_id,followee_id / a,b / b,c",
        "head,relation,tail / a,r,b / b,r,c",
        ",source,target / 0,a,b / 1,b,c",
        ",x,y / 0,a,b / 1,b,c",
        '"from" "to" / "1" "a" "b" / "2" "b" "c"',
        "id,sender,receiver / 7,a,b / 8,b,c",
        "time,sender,receiver / 7,a,b / 8,b,c",
        "source,target,timestamp / a,b,5 / b,c,6",
        "source,target,type / a,b,5 / b,c,6",
        "My network / source,target / a,b / b,c",
        "Links from pages to pages /  / from to / a b / b c",
        "Network, 2024,, / Exported,today / source,target / a,b / b,c",
        "sep=; / source;target / a;b / b;c",
        "sep=; / a;b / b;c",
        "#source\ttarget / a\tb / b\tc",
        "# source target time / a b 5 / b c 6",
        "source,target / a,b / source,target / b,c",
        'source,target,note / a,b,"two / lines, ""quoted""" / b,c',
        b"a,b\r\nb,c\r\n",
        b"a,b\rb,c",
        b"\xef\xbb\xbfa,b\nb,c",
        b"\xef\xbb\xbfsource,target\r\na,b\r\nb,c",
        gzip.compress(b"a b\n") + gzip.compress(b"b c\n"),
    ],
    ids=repr,
)
def test_same_as_clean_file(read, content):
    graph = read(content)
    assert graph.ids == ["a", "b", "c"]
    assert spelled(graph) == "a-b b-c"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("10 2000000000", "10-2000000000"),
        ("1 4294967297 / 007 7 / 7.0 7", "1-4294967297 007-7 7-7.0"),
        ("New York,Los Angeles / Oslo,New York", "New York-Los Angeles New York-Oslo"),
        ("Smith, J\tDoe, K", "Smith, J-Doe, K"),
        ('"a, b","say ""c""" / 5" nail,"Al" Y', 'a, b-say "c" 5" nail-"Al" Y'),
        ("=1+1,<b> / NA,null", "=1+1-<b> NA-null"),
        ("http://x/a,b http://y / http://y http://z", "http://x/a,b-http://y http://y-http://z"),
        ("1,2 3,4 / 3,4 5,6", "1,2-3,4 3,4-5,6"),
        ("a a", "a-a"),
        # Rows that only resemble a header.
        ("u v / v x", "u-v v-x"),
        ("node1,node2 / node3,node4", "node1-node2 node3-node4"),
        ("A1,A2 / B1,B2", "A1-A2 B1-B2"),
        ("al bo / user1 user2 / cy di", "al-bo user1-user2 cy-di"),
        ("source a / a target", "source-a a-target"),
        ("root leaf / 1 2 / 2 root", "root-leaf root-2 1-2"),
        ("user1,item1 / user2,item2", "user1-item1 user2-item2"),
        # Headers.
        ("buyer,seller / 1,2 / 2,3", "1-2 2-3"),
        ("user_id,friend_id / 1,2 / 2,3", "1-2 2-3"),
        ("user_id,item_id / 1,10 / 2,10", "1-10 10-2"),
        ("hub,spoke / n1,n2 / n2,n3 / n3,n4", "n1-n2 n2-n3 n3-n4"),
        ("My data / Left Node  Right Node / 1 2 / 2 3", "1-2 2-3"),
        ("Source,Target,Type,Weight / a,b,Undirected,2", "a-b:2"),
        ("Source,Target,Type,Weight / a,b,Directed,2", "a>b:2"),
        ("Source,Target,Type / a,b,Directed / b,c,Undirected", "a>b b>c c>b"),
        ("protein1 protein2 fusion combined_score / p q 5 700", "p-q:700"),
        ("user,film,rating,timestamp / u,m,4,1700000000", "u-m:4"),
        ("x,y,calls / a,b,3", "a-b:3"),
        # Comment marks.
        ("#ai,#ml / #ml,python", "#ai-#ml #ml-python"),
        ("# tags / python #ml / #ml #ai", "python-#ml #ml-#ai"),
        ("source,target,weight / #ai,#ml,2", "#ai-#ml:2"),
        ("1 2 / #2 3 / 3 4", "1-2 3-4"),
        # Weights.
        ("a b / a b / b a", "a-b"),
        ("a b 2 / a b 3", "a-b:5"),
        ("a b 2 / b a 3", "a-b:5"),
        ("a b 1 / a b 1", "a-b:2"),
        ("a b 2 / b c 3 / c c 4 / b a 2 / c b 3", "a-b:2 b-c:3 c-c:4"),
        ("a b 2 / b a 2 / b c 3", "a-b:4 b-c:3"),
        ("a b +2 / b c .5 / c d 1E3", "a-b:2 b-c:0.5 c-d:1000"),
        ("a b 1e-999", "a-b:1.17549e-38"),
        ("a;b;0,5", "a-b:0.5"),
        ("a b 0,5 / b c 2", "a-b:0.5 b-c:2"),
        ("a\tb\t0,5", "a-b:0.5"),
        ('a,b,"0,5"', "a-b:0.5"),
        ("a b\t0.5 / b c\t1.5", "a-b:0.5 b-c:1.5"),
        ("1 2\t3", "1-2:3"),
        ("a b\t2 / b c\t3", "a-b:2 b-c:3"),
        ("Ann Lee\t7 / Bob Ray\t7", "Ann Lee-7 7-Bob Ray"),
        ("[[a]] [[b]]", "[[a]]-[[b]]"),
        ("a;b;1,234 / b;c;0,5", "a-b:1.234 b-c:0.5"),
        ("a;b;1.234 / b;c;1.000,5", "a-b:1234 b-c:1000.5"),
        ('a,b,"1,234" / b,c,0.5', "a-b:1234 b-c:0.5"),
        ("a b {'color': 'red', 'weight': 2} / b c {}", "a-b:2 b-c"),
        ("a,b,{'weight': np.float64(0.5), 'x': 1}", "a-b:0.5"),
        # KONECT.
        ("% asym posweighted / % 2 3 3 / 1 2  1.5 / 2 3  2", "1>2:1.5 2>3:2"),
        ("% sym positive / 1 2 3 1700000000", "1-2:3"),
        ("% sym unweighted / 1 2 1 1700000000 / 1 2 1 1700000001", "1-2"),
        ("% bip unweighted / 1 1", "(0, '1')-(1, '1')"),
        ("_id,born,_start,_end / 1,1964,, / 2,1967,, / ,,1,2", "1>2"),
    ],
)
def test_reads(read, content, expected):
    assert spelled(read(content)) == expected


@pytest.mark.parametrize(
    ("content", "error", "options", "expected"),
    [
        ("a b 1 / a c -2", ":2: .*negative.*weighted=False", {"weighted": False}, "a-b a-c"),
        ("a c nan / b d 1", ":1: .*finite.*weighted=False", {"weighted": False}, "a-c b-d"),
        ("a c inf", ":1: .*finite.*weighted=False", {"weighted": False}, "a-c"),
        ("a c 1e39", ":1: .*finite", {"weighted": False}, "a-c"),
        ("a c 1 / a b x", ":2: .*'x' is not a number", {"weighted": False}, "a-c a-b"),
        ("a c NA / b d 1", ":1: .*'NA' is not a number", {"weighted": False}, "a-c b-d"),
        ("a,b,2 / b,c,", ":2: 2 fields.*weighted=False", {"weighted": False}, "a-b b-c"),
        ("from,to,weight / a,b,", ":2: .*missing", {"weighted": False}, "a-b"),
        ("a b 3e38 / a b 3e38", "add up", {"duplicates": "max"}, "a-b:3e+38"),
        ("a b 1700000000", ":1: .*timestamps", {"weighted": False}, "a-b"),
        ("a b 1700000000000", ":1: .*timestamps", {"weight_column": 2}, "a-b:1.7e+12"),
        ("a b 2 7", ":1: several columns", {"weight_column": 3}, "a-b:7"),
        ("from,to,x,y / a,b,2,7", "several.*'x', 'y'", {"weight_column": "Y"}, "a-b:7"),
        ("from,to,distance / a,b,9", "distances", {"weighted": True}, "a-b:9"),
        ("a;b;1,234", ":1: .*decimal=", {"decimal": "comma"}, "a-b:1.234"),
        ("a;b;1,234", ":1: .*decimal=", {"decimal": "point"}, "a-b:1234"),
        ("a r b / b r c", "nodes too", {"target_column": 2}, "a-b b-c"),
        ("id,boss,team / 1,2,x", "'id' may number", {"source_column": "id"}, "1-2"),
        ("user_id,item_id / 4,4 / 4,7", ":1: .*bipartite=True", {"bipartite": False}, "4-4 4-7"),
        ("#ai,alice / bob,carol", ":1: .*comments=", {"comments": False}, "#ai-alice bob-carol"),
        ("a,b / #b,c", ":2: .*comments=", {"comments": True}, "a-b"),
        ("#ai,alice / #ml,bob", ":1: .*comments=", {"comments": False}, "#ai-alice #ml-bob"),
        ("3 / 1 2 / 2 3", ":1: one field.*skip_lines", {"skip_lines": 1}, "1-2 2-3"),
        ("a:b", ":1: one field.*delimiter", {"delimiter": ":"}, "a-b"),
        # Adjacency lists taken for edge lists.
        ("1 2 3 4 / 2 1 / 5", ":2: .*adjlist", {"format": "adjlist"}, "1-2 1-3 1-4"),
        ("1 2 / 2 1 3 / 3 2", ":2: .*adjlist", {"format": "adjlist"}, "1-2 2-3"),
        ("1 2 3 / 2 1 3 / 3 1 2", "adjlist", {"format": "adjlist"}, "1-2 1-3 2-3"),
        ("a b c / b a c / c a b", "adjlist", {"format": "adjlist"}, "a-b a-c b-c"),
        ("1\t2,3 / 2\t1 / 3\t1", "adjlist", {"format": "adjlist"}, "1-2 1-3"),
        ("a: b c / b: a", "adjlist", {"format": "adjlist"}, "a-b a-c"),
    ],
)
def test_asks_and_then_reads(read, content, error, options, expected):
    with pytest.raises(ValueError, match=error):
        read(content)
    assert spelled(read(content, **options)) == expected


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (b"", ":1: the file is empty"),
        ("# nothing here /  ", "no edges"),
        ("source,target", "no edges"),
        ("buyer,seller", "no edges"),
        ("target,weight / a,2", "does not name both"),
        ("from,to,amount / a,b,5 kg", ":2: .*not a number"),
        ("a,b,5%", ":1: .*not a number"),
        ("a b / c / d e", ":2: one field"),
        ("a,b / " * 300 + "c", ":301: one field"),
        ("a,b / ,c", ":2: the source is missing"),
        ("source,target / a,b / Smith, J,b", ":3: 3 fields"),
        ('a,b / "c,d / e,f', ":2: a quote .* never closed"),
        ('a,b / "c,d / "e,f / g,h', ":2: a quote"),
        ('a,b / "c / d",e', ":2: a quoted id runs over"),
        ("a b\n".encode("utf-16"), ":1: .*save the file as UTF-8"),
        ("a b\n".encode("utf-16-le"), ":1: .*save the file as UTF-8"),
        ("a b\né c\n".encode("latin-1"), ":2: .*save the file as UTF-8"),
        (b"a \xed\xa0\x80\n", "UTF-8"),
        (b"a \xc0\xaf\n", "UTF-8"),
        (gzip.compress(b"a b\n" * 1000)[:-4], r":\d+: .*truncated"),
        (gzip.compress(b"a b\n" * 1000)[:-8] + bytes(8), r":\d+: .*damaged"),
        ("a " + "x" * 65_536, ":1: an id of 65536 bytes"),
        (",a,b,c / a,0,1,1 / b,1,0,0 / c,1,0,0", "adjacency matrix"),
        ('{"nodes": [], "links": []}', "JSON"),
        ("digraph g { / a -> b / }", "DOT"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_refuses(read, content, error):
    with pytest.raises(ValueError, match=f"edges.txt.*{error}"):
        read(content)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"duplicates": "last"}, "duplicates must be one of"),
        ({"delimiter": "::"}, "delimiter must be one character"),
        ({"directed": "yes"}, "directed must be true or false"),
        ({"skip_lines": -1}, "skip_lines must be between"),
        ({"threads": 0}, "threads must be between"),
        ({"weight_column": "w"}, "weight_column 'w' is not among .*'from', 'to'"),
        ({"source_column": 1, "target_column": "to"}, "the same column"),
        ({"weighted": True}, "no column seems to hold weights"),
    ],
)
def test_bad_options(read, options, error):
    with pytest.raises(ValueError, match=error):
        read("from,to / a,b", **options)


@pytest.mark.parametrize(
    ("content", "error"),
    [
        ("(1, 2) / (2, 3)", "brackets"),
        ("1: 2 3 / 2: 1 3 / 3: 1 2", "adjlist"),
        ("src,dst / 1,2.0 / 2,3.0", r"such as 7\.0"),
    ],
)
def test_ids_that_another_program_dressed(read, content, error):
    with pytest.raises(ValueError, match=error):
        read(content)
    assert read(content, source_column=0).num_edges >= 2


def test_header_switch(read):
    assert spelled(read("from,to / a,b", header=False)) == "from-to a-b"
    assert spelled(read("x,y / a,b", header=True)) == "a-b"
    assert spelled(read("x,y / a,b", source_column="y", target_column="x")) == "b-a"


def test_line_of_counts(read):
    clique = "6 15 / " + " / ".join(f"{u} {v}" for u, v in itertools.combinations(range(6), 2))
    with pytest.raises(ValueError, match=r":1: .*count the nodes and edges; set skip_lines=1"):
        read(clique)
    assert read(clique, skip_lines=1).num_edges == 15
    assert read(clique, header=False).num_edges == 16


def test_long_line_is_refused(read):
    with pytest.raises(ValueError, match=":2: the line is longer than the limit of 64 MiB"):
        read(gzip.compress(b"a b\n" + b"x" * (65 << 20), compresslevel=1))


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(FileNotFoundError):
        netemb.read_graph(tmp_path / "absent.csv")
    with pytest.raises(IsADirectoryError):
        netemb.read_graph(tmp_path)


def test_ids_are_unchanged(read):
    ids = ["é" * 150, "x" * 65_535, "東京", "😀", "e\u0301", "a\u00a0b"]
    assert read(" / ".join(f"{u} {v}" for u, v in itertools.pairwise(ids))).ids == ids


def test_two_id_spaces(read):
    graph = read("user_id,item_id / 4,4 / 4,7", bipartite=True)
    assert graph.bipartite
    assert edges_of(graph) == {((0, "4"), (1, "4")): 1, ((0, "4"), (1, "7")): 1}


def test_summary(read):
    assert read("a b / a b / b a").summary() == (
        "2 nodes, 1 edge, unweighted, undirected, 2 merged, 0 isolated"
    )
    assert repr(read("Title / From,To,Weight / a,b,0 / # note / b,c,2", directed=True)) == (
        "<netemb.Graph: 3 nodes, 1 edge, weighted, directed, 0 merged, 1 isolated, 1 of weight "
        "zero left out; columns 'From', 'To', 'Weight'; 1 title line skipped; "
        "1 comment line skipped>"
    )


def test_sum_counts_unweighted_repeats(read):
    assert spelled(read("a b / a b / b a", duplicates="sum")) == "a-b:3"


def test_adjacency_list(read):
    graph = read("#script.py -x / # GMT today / # / a b / b / c", "g.adjlist")
    assert graph.ids == ["a", "b", "c"]
    assert "1 isolated" in graph.summary()
    assert spelled(read("source,target / a,b / a,c", "g.adjlist")) == "a-b a-c"
    assert spelled(read("0 1 2 / 2 3 4", "g.adjlist")) == "0-1 0-2 2-3 2-4"
    with pytest.raises(ValueError, match="no edges"):
        read("source,target,weight", "g.adjlist")


@pytest.mark.parametrize(
    "content",
    [
        "a b 2 / b c 3",
        "1 2 0.5 / 2 3 1",
        "1 2 5 / 1 3 7",
        "1 2 5 / 2 3 7",
        "1 2 1 / 2 3 1",
        "1 2 {}",
    ],
)
def test_weighted_edge_list_is_not_an_adjacency_list(read, content):
    with pytest.raises(ValueError, match=r":1: .*edge list with weights"):
        read(content, format="adjlist")


BANNER = "%%MatrixMarket matrix "


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (BANNER + "coordinate pattern symmetric / % note / 3 3 2 / 2 1 / 3 3", {}, "1-2 3-3"),
        (
            BANNER + "coordinate real symmetric / 2 2 1 / 2 1 .5",
            {"directed": True},
            "1>2:0.5 2>1:0.5",
        ),
        (BANNER + "coordinate real general / 2 2 2 / 1 2 3 / 2 1 3", {}, "1-2:3"),
        (BANNER + "coordinate pattern general / % kind: directed graph / 2 2 1 / 2 1", {}, "2>1"),
        (BANNER + "coordinate pattern general / 1 2 1 / 1 1", {}, "(0, '1')-(1, '1')"),
        (BANNER + "coordinate complex general / 2 2 1 / 1 2 0 1", {"weighted": False}, "1-2"),
        (BANNER + "array real general / 2 2 / 0 / 4 / 0 / 0", {"directed": True}, "2>1:4"),
        (BANNER + "array real symmetric / 3 3 / 0 / 2 / 0 / 0 / 3 / 0", {}, "1-2:2 2-3:3"),
        ("3 3 1 / 1 2", {"format": "mtx"}, "1-2"),
    ],
)
def test_matrix_market(read, content, options, expected):
    assert spelled(read(content, **options)) == expected


def test_matrix_market_keeps_every_row(read):
    graph = read(BANNER + "coordinate pattern general / 4 4 1 / 3 1")
    assert graph.ids == ["1", "2", "3", "4"]
    assert "2 isolated" in graph.summary()


@pytest.mark.parametrize(
    ("content", "error"),
    [
        ("3 3 2 / 1 2 1", ":3: .*truncated"),
        ("3 3 1 / 1 2 1 / 2 3 1", ":4: more entries"),
        ("3 3 1 / 0 2 1", ":3: '0' is not an index"),
        ("3 3 1 / 1 2 -1", ":3: .*negative"),
        ("3 3 1 / 1 2", ":3: the weight is missing"),
        ("3 3", ":2: expected the size"),
        ("9000000000 9000000000 1 / 1 2 1", ":2: .*the limit"),
    ],
)
def test_bad_matrix_market(read, content, error):
    with pytest.raises(ValueError, match=error):
        read(BANNER + "coordinate real general / " + content)


def test_standard_input():
    code = "import netemb; print(netemb.read_graph('-').ids)"
    data = gzip.compress(b"from,to\na,b\n")
    run = subprocess.run([sys.executable, "-c", code], input=data, capture_output=True, check=True)
    assert run.stdout.strip() == b"['a', 'b']"
