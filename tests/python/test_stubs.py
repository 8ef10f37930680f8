"""The stubs match the module. mypy's stubtest cannot read nanobind's functions."""

import ast
import re
from pathlib import Path

import ecphor
import numpy as np
import pytest
from ecphor import _core, _options

STUBS = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text())
IMAGE, ROWS = np.zeros((28, 56)), np.eye(2)


def stubs(scope=STUBS, owner=_core):
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield from stubs(node, getattr(owner, node.name))
        elif isinstance(node, ast.FunctionDef):
            yield node, owner


def test_the_stubs_and_the_module_have_the_same_names():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    classes = [node for node in STUBS.body if isinstance(node, ast.ClassDef)]
    for scope, owner in [(STUBS, _core), *((x, getattr(_core, x.name)) for x in classes)]:
        assert public(getattr(node, "name", "_") for node in scope.body) == public(vars(owner))
    assert public(vars(_core)) - set(ecphor.__all__) == {"sweep"}
    for stub, owner in stubs():
        member, marks = vars(owner)[stub.name], [each.id for each in stub.decorator_list]
        assert isinstance(member, property) == ("property" in marks), stub.name
        is_function = type(member) is type(_core.gcm)
        assert is_function == (owner is _core or "staticmethod" in marks), stub.name


def test_parameters_have_the_same_names_and_defaults():
    checked = 0
    for stub, owner in stubs():
        function = getattr(owner, stub.name)
        if isinstance(function, property) or stub.name == "__exit__":
            continue
        ((signature, _, defaults),) = function.__nb_signature__
        names = re.findall(r"[(,] ?(\w+)(?=[:,)])", re.sub(r"\[.*?\]", "", signature))
        assert names == [each.arg for each in stub.args.args], signature
        wanted = [ast.literal_eval(each) for each in stub.args.defaults]
        assert [x for x in defaults or () if x is not None] == pytest.approx(
            [x for x in wanted if x is not None]
        )
        assert signature.count(" = ") == len(wanted), signature
        checked += 1
    assert checked > 50


def test_each_call_takes_the_keywords_that_its_stub_lists():
    instances = {
        ecphor.Memory: ecphor.Memory.of(ROWS, values=ROWS),
        ecphor.Engine: ecphor.Engine("digits"),
        ecphor.Store: ecphor.Store(model="digits"),
    }
    arguments = {"cue": ROWS[0], "labels": [0, 1], "ids": [0], "trace": b"", "images": [IMAGE]}
    arguments |= dict.fromkeys(["traces", "cues", "trials", "items"], ROWS) | {"image": IMAGE}
    special = {"load": [instances[ecphor.Memory].save()], "recall_each": [[]]}

    def keywords_taken(function, *given):
        with pytest.raises(TypeError, match="it takes") as error:
            function(*given, unknown=0)
        return set(str(error.value).partition("it takes ")[2].split(", "))

    assert keywords_taken(ecphor.hierarchy, ROWS) == _options.Sweep.__optional_keys__
    for stub, owner in stubs():
        wanted = {each.arg for each in stub.args.kwonlyargs}
        if stub.args.kwarg:
            wanted = getattr(_options, stub.args.kwarg.annotation.slice.attr).__optional_keys__
        if not wanted:
            continue
        required = stub.args.args[: len(stub.args.args) - len(stub.args.defaults)]
        given = [arguments.get(each.arg, 1) for each in required if each.arg != "self"]
        target = instances.get(owner, owner)
        function = owner if stub.name == "__init__" else getattr(target, stub.name)
        assert keywords_taken(function, *special.get(stub.name, given)) == wanted, stub.name
