from tests.programs import output, program, python_with


def test_whispers_growing_transcripts_move_the_state_before_the_turn_ends(server, session, tmp_path):
    python, sound = python_with("speech"), tmp_path / "turn.wav"
    output(program("espeak-ng"), "-s", "130", "-w", sound, "I am looking for a cheap restaurant in the north")
    options = ("--url", server.url, "--session", session, "--step", "1.4")
    *partials, stored = output(python, "examples/speech.py", sound, *options).splitlines()

    assert all(line.startswith("partial") for line in partials) and stored.startswith("stored")
    assert "pricerange=cheap" in partials[-1] and "area=" not in partials[0]
    held = server.http.get(f"/v1/sessions/{session}").json()
    assert (held["turn"], held["state"]) == (1, {"pricerange": "cheap", "area": "north"})
