from benchmarks import faults


def test_kills_and_restarts_lose_and_repeat_no_turn(needs_redis, tmp_path):
    counts, found = faults.run(tmp_path, seconds=0, callers=8)
    assert counts["server kills"] and counts["Redis restarts"] and counts["failed attempts"]
    assert counts["acknowledged turns"] > 20
    assert found == []


def test_the_run_would_notice_a_lost_repeated_or_altered_turn(tracker, session):
    turns = [(text, tracker.turn(session, text)) for text in ("i want thai food", "in the north")]
    assert faults.check(turns, tracker) == []
    assert "1 turns were acknowledged, and 2 are stored" in faults.check(turns[:1], tracker)[0]
    assert "differ" in faults.check([("i want indian food", turns[0][1]), turns[1]], tracker)[0]
    tracker.undo(session)
    assert "2 turns were acknowledged, and 1 are stored" in faults.check(turns, tracker)[0]
