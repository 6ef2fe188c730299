from tests.support.clips import clipped
from tests.support.stored import record
from wmspider.store.clips.writing import Policy

TEXT = "Tadić je juče u Beogradu otvorio novi most preko reke, a radovi su trajali pune četiri godine."


def test_topics_and_clips_are_listed_a_page_at_a_time_under_one_filter(client, workspace, db):
    workspace.topic("a")
    workspace.topic("b", review=True)
    workspace.topic("c").write_text("query =")
    topics = ["a", Policy("b", review=True), "deleted"]
    days = [f"2026-12-0{n}" for n in (1, 2, 3)]
    record(
        db,
        *(clipped(f"http://a.example/{day}", f"{day}. {TEXT}", topics=topics, published=day) for day in days),
    )

    def listed(path, field):
        found = []
        while path:
            reply = client.get(path).json
            found, path = found + [item[field] for item in reply["items"]], reply["next"]
        return found

    assert listed("/api/topics?limit=2", "state") == ["ok", "ok", "broken"]
    assert [client.get("/api/topics/b").json[name] for name in ("clips", "held")] == [0, 3]
    assert listed("/api/clips?topic=a&limit=1", "published") == days[::-1]
    assert listed("/api/clips?state=held&order=oldest&since=2026-12-02&limit=1", "published") == days[1:]
    assert sorted(listed("/api/clips?limit=4", "topic")) == ["a"] * 3 + ["deleted"] * 3
    assert client.get("/api/clips/1").json["mentions"][0]["match"] == "Tadić"
    paths = ("clips?topic=deleted", "clips?topic=x", "topics/x", "clips/99", "clips?state=x", "clips?after=x")
    assert [client.get(f"/api/{path}").status_code for path in paths] == [200, 404, 404, 404, 400, 400]
