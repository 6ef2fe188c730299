"""`render = true`, in real Chromium. One run reads a page for each case, since a browser is slow to start."""

from tests.conftest import missing
from tests.support.site import Reply, page
from wmspider.run.preflight import browser


def script(code):
    return Reply(code, 200, {"Content-Type": "text/javascript"})


def redirect(location, status=302, **headers):
    return Reply("", status, {"Location": location} | headers)


def shell(code, markup=""):
    say = "const say = word => document.body.insertAdjacentHTML('beforeend', `<p>Tadić zna ${word}.`)"
    scripts = f'<script>{say}</script><script type="module">{code}</script>'
    return f'<!doctype html><meta charset="utf-8"><body>{markup}{scripts}'


def component(name, html, mode="open"):
    made = f"constructor() {{ super(); this.attachShadow({{mode: '{mode}'}}).innerHTML = `{html}`; }}"
    return f"customElements.define('{name}', class extends HTMLElement {{ {made} }});"


def cases(site, other):
    cors = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "x-app"}
    site.pages = {
        "/v2/app.js": script("import './part.js'"),
        "/v2/part.js": script("say('premešten modul')"),
        "/latest.js": redirect("/v2/app.js", 301),
        "/api/old": redirect("/api/new", 307),
        "/api/new": lambda request: Reply(request.hit.body, 200, {"X-Next": "druga"}),
        "/api/away": redirect(f"{other.url}/back"),
        "/api/secret": lambda request: Reply(request.headers.get("X-Key", "ništa"), 200, cors),
        "/worker.js": script("fetch('/api/secret').then(r => r.text()).then(postMessage)"),
    }
    other.pages = {
        "/back": redirect(f"{site.url}/api/secret", **cors),
        "/open": Reply("tuđi podatak", 200, cors),
        "/closed": "zatvoreno",
    }
    return {
        "styles": shell("""const link = document.createElement('link');
            Object.assign(link, {rel: 'stylesheet', crossOrigin: '', href: '/lazy.css'});
            link.onload = () => import('/latest.js'); document.head.append(link)"""),
        "headers": shell("""const r = await fetch('/api/old', {method: 'POST', body: 'telo'});
            say([new URL(r.url).pathname.slice(5), r.headers.get('X-Next'), await r.text()].join(' '))"""),
        "cookie": Reply(shell("say(document.cookie)"), headers={"Set-Cookie": "token=7"}),
        "borrowed": shell("say(await (await fetch('/api/away')).text())"),
        "worker": shell("new Worker('/worker.js').onmessage = event => say('radnik ' + event.data)"),
        "cors": shell(f"""say(await (await fetch('{other.url}/open', {{headers: {{'X-App': 1}}}})).text());
            await fetch('{other.url}/closed').then(() => say('previše'), () => 0)"""),
        "greedy": shell("for (let n = 0; n < 102; n++) fetch('/api/n?' + n).catch(() => 0)"),
        "shadow": shell(
            component("x-name", "<b>Tadić</b>", "closed")
            + component(
                "x-story", "<p><x-name></x-name> zna <slot name=what>ništa</slot> <slot>dobro</slot>."
            )
            + component("x-card", "<style>:host {display: block}</style><slot></slot>"),
            "<x-story><i slot=what>senku</i></x-story><x-card>Reč</x-card><x-card>Tadić zna karticu.</x-card>"
            "<div><template shadowrootmode=closed><p>Tadić zna <slot></slot>.</template>šablon</div>",
        ),
    }


def test_a_rendered_page_is_read_as_a_reader_sees_it(workspace, site, other_site):
    if not browser():
        missing("Chromium")
    pages = {f"/{name}": html for name, html in cases(site, other_site).items()}
    site.pages |= pages | {"/": page(links=pages)}
    workspace.job(url=site.url, render=True, headers={"X-Key": "kljuc"}, timeout=120)
    result = workspace.crawl()
    assert result.code == 0 and "Traceback" not in result.log, result.log
    found = {
        item["url"].rpartition("/")[2]: [
            each["sentence"].removeprefix("Tadić zna ") for each in item["mentions"]
        ]
        for item in result.items
    }
    assert found == {
        "styles": ["premešten modul."],
        "headers": ["new druga telo."],
        "cookie": ["token=7."],
        "borrowed": ["ništa."],
        "worker": ["radnik kljuc."],
        "cors": ["tuđi podatak."],
        "shadow": ["senku dobro.", "karticu.", "šablon."],
    }
    assert not {"/lazy.css", "/favicon.ico"} & set(site.fetched())
    assert (
        sum(path.startswith("/api/n?") for path in site.fetched()) == 100
        and "more than 100 requests" in result.log
    )
