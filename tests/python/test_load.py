"""Loading model files, and word2vec vectors from other tools."""

import gzip
import json
import os
import pickle
import struct
import zlib
from pathlib import Path

import netemb
import numpy as np
import pytest
import safetensors.numpy
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from netemb import Embedding

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
floats = st.floats(width=32, allow_nan=False, allow_infinity=False)


@pytest.fixture
def model(tmp_path):
    Embedding(["New York", 7, (0, 1)], np.arange(15).reshape(3, 5)).save(tmp_path / "m.netemb")
    return tmp_path / "m.netemb"


@pytest.fixture
def load_bytes(tmp_path):
    def load(data, name="vectors", **options):
        (tmp_path / name).write_bytes(data)
        return netemb.load(tmp_path / name, **options)

    return load


def split_model(data):
    end = 8 + int.from_bytes(data[:8], "little")
    return json.loads(data[8:end]), data[end:]


def join_model(header, body):
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    return struct.pack("<Q", len(text)) + text + body


@seeded
@given(
    st.one_of(
        st.lists(st.text(), min_size=1, unique=True),
        st.lists(
            st.integers() | st.tuples(st.text(), floats) | st.binary(), min_size=1, unique=True
        ),
    ),
    st.data(),
)
def test_a_model_keeps_ids_their_types_and_every_bit(tmp_path_factory, ids, data):
    path = tmp_path_factory.getbasetemp() / "any.netemb"
    vectors = data.draw(
        arrays(np.float32, (len(ids), data.draw(st.integers(1, 20))), elements=floats)
    )
    Embedding(ids, vectors).save(path)
    loaded = netemb.load(path)
    assert repr(loaded.ids) == repr(ids)
    assert loaded.vectors.tobytes() == vectors.tobytes()


def test_the_layout_is_as_documented_and_safetensors_reads_it(model):
    tensors = safetensors.numpy.load_file(model)
    assert tensors["vectors"].tolist() == np.arange(15).reshape(3, 5).tolist()
    assert tensors["ids.bytes"].tobytes() == b"New York7(0, 1)"
    assert tensors["ids.offsets"].tolist() == [0, 8, 9, 15]
    data = model.read_bytes()
    header, body = split_model(data)
    assert header["__metadata__"] == {"netemb_format": "1", "kind": "embedding", "options": "{}"}
    assert header["vectors"]["data_offsets"][0] == 0
    assert (len(data) - len(body)) % 64 == 0
    assert tensors["checksum"].tolist() == [zlib.crc32(data[:-4])]


def test_a_loaded_model_can_be_changed_and_saved_over_its_own_file(model):
    model.chmod(0o444)
    before = model.read_bytes()
    emb = netemb.load(model)
    emb.vectors[:] = -1
    assert model.read_bytes() == before
    model.chmod(0o644)
    untouched = netemb.load(model)
    emb.save(model)
    assert netemb.load(model)[7].tolist() == [-1] * 5
    assert untouched[7].tolist() == [5, 6, 7, 8, 9]


@pytest.mark.skipif(not os.path.exists("/proc/self/maps"), reason="needs Linux")
def test_a_model_is_mapped_and_not_copied(model):
    emb = netemb.load(model)
    (mapping,) = (x for x in Path("/proc/self/maps").read_text().splitlines() if str(model) in x)
    begin, end = (int(address, 16) for address in mapping.split()[0].split("-"))
    assert begin <= emb.vectors.ctypes.data < end


def test_a_changed_value_fails_the_checksum_unless_that_is_skipped(model, load_bytes):
    data = model.read_bytes().replace(struct.pack("<f", 14), struct.pack("<f", 15))
    with pytest.raises(ValueError, match="damaged: its checksum"):
        load_bytes(data)
    assert load_bytes(data, verify=False).vectors[-1, -1] == 15


@pytest.mark.parametrize(
    ("entry", "key", "value", "cause"),
    [
        ("__metadata__", "netemb_format", "2", "newer netemb, in format 2"),
        ("__metadata__", "netemb_format", "one", "format version"),
        ("__metadata__", "kind", "transe", "kind 'transe'"),
        ("__metadata__", "options", "[", "options"),
        ("vectors", "shape", [5, 3], "3 ids and 5 vectors"),
        ("vectors", "shape", [15], "not a matrix"),
        ("vectors", "shape", [2**62, 2**62], "does not fit"),
        ("vectors", "shape", [-3, -5], "impossible size"),
        ("vectors", "dtype", "I32", "not of type F32"),
        ("vectors", "dtype", "F16", "unknown type"),
        ("vectors", "data_offsets", [4, 64], "overlap or leave a gap"),
        ("vectors", "data_offsets", None, "not a valid table"),
    ],
)
def test_a_wrong_header_is_refused_even_without_the_checksum(
    model, load_bytes, entry, key, value, cause
):
    header, body = split_model(model.read_bytes())
    header[entry][key] = value
    with pytest.raises(ValueError, match=cause):
        load_bytes(join_model(header, body), verify=False)


def test_other_files_are_refused_with_the_cause(model, load_bytes, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for data, cause in [
        (model.read_bytes()[:-1], "truncated"),
        (gzip.compress(model.read_bytes()), "gunzip"),
        (safetensors.numpy.save({"weights": np.ones(2)}), "not a netemb model"),
        (pickle.dumps([1]), "neither a netemb model nor word2vec"),
    ]:
        with pytest.raises(ValueError, match=cause):
            load_bytes(data)
    with pytest.raises(ValueError, match="ordinary file"):
        netemb.load(tmp_path / "pipe")
    with pytest.raises(FileNotFoundError):
        netemb.load(tmp_path / "missing")
    with pytest.raises(IsADirectoryError):
        netemb.load(tmp_path)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.gz"])
def test_gensims_files_load_whatever_their_ending(tmp_path, binary, name):
    written = KeyedVectors(7)
    written.add_vectors(["1", "Zoë", "</s>"], np.random.default_rng(0).normal(size=(3, 7)))
    written.save_word2vec_format(str(tmp_path / name), binary=binary)
    emb = netemb.load(tmp_path / name)
    assert emb.ids == written.index_to_key
    assert np.array_equal(emb.vectors, written.vectors)
    assert (emb.options, emb.history) == ({}, [])


@seeded
@given(
    st.lists(st.text('a1é#"\x01', min_size=1, max_size=3), min_size=1, max_size=4, unique=True),
    st.sampled_from(["any.emb", "any.bin"]),
    st.data(),
)
def test_word2vec_round_trips_however_small(tmp_path_factory, ids, name, data):
    path = tmp_path_factory.getbasetemp() / name
    vectors = data.draw(
        arrays(np.float32, (len(ids), data.draw(st.integers(1, 3))), elements=floats)
    )
    Embedding(ids, vectors).export(path)
    loaded = netemb.load(path)
    assert loaded.ids == ids
    assert loaded.vectors.tobytes() == vectors.tobytes()


@pytest.mark.parametrize("dim", [1, 2])
def test_floats_whose_bytes_look_like_text_or_line_ends_are_read_as_binary(load_bytes, dim):
    for value in (b"AAAA", b"\n\n\n\n", b"    ", b"\r\n1>", b"1\n\0?", b"1 2\n"):
        data = b"2 %d\na %s\nb %s\n" % (dim, value * dim, value * dim)
        assert load_bytes(data, "v.bin").vectors.tobytes() == value * 2 * dim


@pytest.mark.parametrize(
    "data",
    [
        b"2 2\na 1 -0.5\nb 0 25",
        b"2 2\r\na 1.0 -.5 \r\nb 0.0 25. \r\n",
        b"2 2\ra 1 -0.5\rb 0 25\r",
        b"\xef\xbb\xbf2 2\na +1 -5E-1\nb 1e-60 2.5e+01\n",
        b"\n2\t2\n\na\t1\t-0.5\n  b  0  25\n\n",
    ],
)
def test_spellings_of_word2vec_text(load_bytes, data):
    emb = load_bytes(data)
    assert emb.ids == ["a", "b"]
    assert emb.vectors.tolist() == [[1, -0.5], [0, 25]]


ONE = struct.pack("<f", 1)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", ":1: the file is empty"),
        (b"a 1 2\nb 3 4\n", ":1: this is neither.*first line"),
        (b"0 2\n", ":1: .*limits"),
        (b"2000000000 1000000\na 1\n", ":1: the file is too short"),
        (b"3 1\na 1\nb 2\n", ":3: the file ends after 2 of the 3"),
        (b"1 1\na 1\nb 2\n", ":3: there is more than"),
        (b"2 2\na 1 2\nb 3\n", ":3: expected .* 2 numbers"),
        (b"1 2\nNew York 1 2\n", ":2: expected an id without spaces"),
        (b"1 2\na 0,5 0,25\n", ":2: '0,5' is not a number"),
        (b"2 1\na 1\na 2\n", ":3: the id 'a' appears twice"),
        (b"1 1\na nan\n", ":2: .*not a finite"),
        (b"1 1\na 1e39\n", ":2: .*not a finite"),
        (b"1 1\nZo\xeb 1.25\n", ":2: .*UTF-8"),
        ("1 1\na 1\n".encode("utf-16"), "UTF-8"),
        (gzip.compress(b"1 1\na 1\n")[:-4], "gzip data is truncated"),
        (b"2 1\na " + ONE + b"b " + ONE[:3], "record 2 .*truncated"),
        (b"2 1\na " + ONE, "ends after 1 of the 2"),
        (b"1 1\na " + ONE + b"b " + ONE, "record 2 .*more than"),
        (b"2 1\na " + ONE * 2 + b"b " + ONE * 2, "record 2 .*not UTF-8"),
        (b"1 1\na " + struct.pack("<f", np.inf), "record 1 .*not a finite"),
    ],
)
def test_bad_word2vec_is_refused_with_place_and_cause(load_bytes, tmp_path, data, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        load_bytes(data)
    assert str(refusal.value).startswith(str(tmp_path / "vectors"))


@pytest.mark.skipif("NETEMB_DATA" not in os.environ, reason="NETEMB_DATA is not set")
def test_the_node2vec_programs_output():
    path = Path(os.environ["NETEMB_DATA"], "formats", "karate.emb")
    emb = netemb.load(path)
    table = np.loadtxt(path, skiprows=1, dtype=np.float32)
    assert emb.vectors.shape == (34, 128)
    assert emb.ids == [str(int(node)) for node in table[:, 0]]
    assert np.array_equal(emb.vectors, table[:, 1:])
