from random import Random

import pytest

from slotstream_training.synthesis.grammar import Grammar, Subject


def sayings(text, rule, scopes=(), links=None):
    grammar = Grammar()
    grammar.read(text, "test.grammar")
    linked = {
        name: [Subject(grammar.rules(()), {"v": value}, {}) for value in values]
        for name, values in (links or {}).items()
    }
    subject, rng = Subject(grammar.rules(scopes), {"v": "tea"}, linked), Random(0)
    return [subject.say(rule, rng.random) for _ in range(400)]


def test_choices_and_optional_parts_nest():
    said = sayings("order: (hot|iced[ cold]) {v} | <other>\nother: water", "order")
    assert set(said) == {"hot tea", "iced tea", "iced cold tea", "water"}


def test_spaces_count_inside_brackets_only():
    assert set(sayings(r"x: a( |, | and )b | \(c\)", "x")) == {"a b", "a, b", "a and b", "(c)"}


def test_a_weight_makes_a_line_likelier():
    assert 330 < sayings("x:\n  9* often\n  seldom", "x").count("often") < 390


def test_a_scope_replaces_a_rule_unless_it_inherits():
    text = "x: global\n@own\nx: own\n@heir\nx: <^> | heir"
    assert set(sayings(text, "x", ("own",))) == {"own"}
    assert set(sayings(text, "x", ("heir",))) == {"heir", "global"}
    assert set(sayings(text, "x", ("heir", "own"))) == {"heir", "own"}
    assert set(sayings(text, "x", ("absent",))) == {"global"}


def test_linked_subjects_are_joined():
    text = "x: <all.item>!\nitem: {v}\nitem_join: ( and )"
    assert set(sayings(text, "x", links={"all": ["a", "b"]})) == {"a and b!"}
    assert set(sayings(text, "x", links={"all": []})) == {"!"}


@pytest.mark.parametrize("line", ["(a|b", "a]", "[a)"])
def test_unbalanced_brackets_name_the_line(line):
    with pytest.raises(ValueError, match=r"test\.grammar, line 2: unbalanced"):
        sayings(f"x: fine\n  {line}", "x")
