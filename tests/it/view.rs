//! What the viewer sends. `scripts/check_viewer.py` has what needs a browser.

mod edits;
mod guesses;

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};

use crate::support::*;

struct Viewer {
    process: Child,
    address: String,
}

impl Viewer {
    fn of(project: &Project, options: &[&str]) -> Self {
        let mut command = project.command();
        command
            .args(["view", "--root", ".", "--port", "0"])
            .args(options);
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let address = lines
            .next()
            .unwrap()
            .unwrap()
            .split('/')
            .nth(2)
            .unwrap()
            .to_owned();
        Self { process, address }
    }

    fn request(&self, start: &str, host: &str) -> String {
        let mut stream = std::net::TcpStream::connect(&self.address).unwrap();
        let request = format!("{start} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = Vec::new();
        stream.read_to_end(&mut reply).unwrap();
        String::from_utf8_lossy(&reply).into_owned()
    }

    #[track_caller]
    fn get(&self, path: &str) -> String {
        let reply = self.request(&format!("GET {path}"), &self.address);
        assert!(reply.starts_with("HTTP/1.1 200"), "{path}: {reply}");
        reply
    }

    /// Where the first link that starts with `start` leads.
    #[track_caller]
    fn follow(&self, page: &str, start: &str) -> String {
        let link = &page[page.find(&format!("href=\"{start}")).unwrap() + "href=\"".len()..];
        self.get(&link.split(['"', '#']).next().unwrap().replace("&amp;", "&"))
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

#[test]
fn each_statement_that_is_not_current_is_marked() {
    let project = Project::new(HTTP);
    project.cite(&["src/http.py#fetch"]);
    project.save(
        "Edited",
        "Apples ripen slowly.[^1]\n\n> [!contradiction] Or not.\n\n[^1]: src/http.py#close",
    );
    project.replace("wiki/concepts/edited.md", "slowly", "fast");
    project.write("docs/old.md", "See [it](gone.md).\n");
    project.write("wiki/old.md", "Start at `src/gone.py`.\n\n![[facts]]\n");
    let viewer = Viewer::of(&project, &[]);
    assert_lacks(&viewer.get("/page?name=facts"), &["STALE"]);

    project.replace("src/limits.py", "3", "5");
    let stale = ["<b>STALE</b> Fact f0", "MAX_TRIES changed"];
    for path in [
        "/page?name=facts",
        "/page?name=old",
        "/page?name=src/http.py",
        "/health",
    ] {
        assert_has(&viewer.get(path), &stale);
    }
    assert_has(
        &viewer.follow(&viewer.get("/page?name=facts"), "/evidence"),
        &stale,
    );
    for path in ["/search?q=fact+f0", "/suggest?q=fact+f0"] {
        assert_has(&viewer.get(path), &["<b>STALE</b>"]);
    }
    assert_has(
        &viewer.get("/page?name=edited"),
        &[
            "<b>unchecked</b>",
            "the statement was edited",
            "Contradiction:",
        ],
    );
    assert_has(
        &viewer.get("/page?name=docs/old.md"),
        &["<b>STALE</b> `gone.md` does not"],
    );
    assert_has(
        &viewer.get("/page?name=old"),
        &["<b>STALE</b> `src/gone.py` does not"],
    );
}

#[test]
fn nothing_is_served_that_should_not_be() {
    let project = Project::new(&format!(
        "{HTTP}\n    //- .env\n    hidden\n    //- .gitignore\n    private/"
    ));
    let key = made_up_key();
    project.write("private/plan.png", "hidden");
    project.write(
        "wiki/art.svg",
        "<svg xmlns='http://www.w3.org/2000/svg'><script>s</script></svg>",
    );
    project.write(
        "wiki/bad.md",
        format!(
            "---\ntitle: <script>t</script>\n---\n<script>a</script> <img src=x onerror=b> [c](javascript:d) \
             ![e](https://example.com/e.png) ![[art.svg]] $\\text{{<script>}}$ `{key}`\n\n```python\nk = \"{key}\"\n```\n"
        ),
    );
    let viewer = Viewer::of(&project, &[]);
    let page = viewer.get("/page?name=bad");
    assert_has(&page, &["default-src 'none'", "src=\"data:image/svg+xml,"]);
    assert_lacks(
        &page,
        &[
            "<script>",
            "onerror",
            "\"javascript:",
            "src=\"http",
            &key[8..],
        ],
    );
    assert_lacks(
        &viewer.get("/search?q=script+python"),
        &["<script>", &key[8..]],
    );

    let refused = [
        "/page?name=.env",
        "/page?name=../x",
        "/../Cargo.toml",
        "/file?path=.env",
        "/file?path=private/plan.png",
        "/file?path=wiki/art.svg",
        "/folder?path=private",
    ];
    for path in refused {
        let reply = viewer.request(&format!("GET {path}"), &viewer.address);
        assert!(
            reply.starts_with("HTTP/1.1 404") && !reply.contains(">hidden"),
            "{path}: {reply}"
        );
    }
    assert!(
        viewer
            .request("GET /", "other.example")
            .starts_with("HTTP/1.1 403")
    );
    assert!(
        viewer
            .request("POST /", &viewer.address)
            .starts_with("HTTP/1.1 405")
    );
}

#[test]
fn a_document_opens_at_its_lines_even_in_a_comment() {
    let project = Project::new(HTTP);
    project.write("raw/k.md", "---\nby: Ana\n---\n# Kick-off\n\n| a | b |\n|---|---|\n| May | 1 |\n| June | <x> |\n\n<!-- aside -->\n");
    let viewer = Viewer::of(&project, &[]);
    assert_has(
        &viewer.get("/page?name=raw/k.md:9"),
        &[
            "<dt>by</dt>",
            "<td>May</td>",
            "<td><mark class=\"cited\" id=\"cited\">June",
            "&lt;x&gt;",
        ],
    );
    assert_has(
        &viewer.get("/page?name=raw/k.md:11"),
        &["id=\"cited\"><i>11</i>&lt;!-- aside"],
    );
    for path in [
        "/",
        "/map",
        "/version",
        "/style.css",
        "/script.js",
        "/agent?tool=query&argument=fetch",
        "/page?name=src",
    ] {
        viewer.get(path);
    }
}

#[test]
fn what_cannot_be_drawn_is_shown_as_written() {
    let project = Project::new("//- .obsidian/app.json\n{}");
    let arrows: String = (0..200).map(|n| format!("n{n} --> n{}\n", n + 1)).collect();
    let nested = "{".repeat(2_000) + &"}".repeat(2_000);
    project.write(
        "a.md",
        format!("```mermaid\ngraph LR\n{arrows}```\n\n$\\nosuch$ ${nested}$\n\n![[b]] ![[b]]\n"),
    );
    project.write("b.md", "Bees. ![[a]] ![[b]]\n");
    project.write("c.canvas", "{ not json");
    let viewer = Viewer::of(&project, &[]);
    assert_has(
        &viewer.get("/page?name=a"),
        &[
            "over the limit of 160",
            "n199 --&gt; n200",
            "\\nosuch</code>",
            "Bees.",
        ],
    );
    assert_has(&viewer.get("/page?name=c.canvas"), &["{ not json"]);
}

#[test]
fn a_mounted_project_opens_from_search_and_from_a_citation() {
    let (handbook, api) = (
        Project::new("//- README.md\nOur handbook."),
        Project::new(HTTP),
    );
    let mount = format!("api={}", api.root().display());
    let content = "Pages are tried again.[^1]\n\n[^1]: @api/src/http.py#Client.fetch";
    handbook.ok(&[
        "--mount",
        &mount,
        "ingest",
        "write",
        "Retries",
        "--content",
        content,
    ]);
    let viewer = Viewer::of(&handbook, &["--mount", &mount]);
    let constant = "href=\"/page?name=%40api/src/limits.py%23MAX_TRIES\"";
    assert_has(
        &viewer.follow(&viewer.get("/page?name=retries"), "/evidence"),
        &["id=\"cited\"", constant],
    );
    assert_has(
        &viewer.follow(
            &viewer.get("/search?q=Client.fetch"),
            "/page?name=%40api/src/http.py",
        ),
        &["in @api", constant],
    );
}

#[test]
fn a_subject_has_a_timeline() {
    let project = Project::new(
        "//- raw/2026-01-05-plan.md\nThe kettle ships in May.\n//- raw/2026-03-09-call.md\nThe kettle now ships in June.",
    );
    project.save(
        "Kettle",
        "It was to ship in May.[^1] It ships in June.[^2]\n\n[^1]: raw/2026-01-05-plan.md \"ships in May\"\n[^2]: raw/2026-03-09-call.md \"ships in June\"",
    );
    let viewer = Viewer::of(&project, &[]);
    let page = viewer.get("/page?name=kettle");
    for shown in [viewer.follow(&page, "/search?q=timeline"), page] {
        let place = |day: &str| shown.find(&format!("<time>{day}</time>")).unwrap();
        assert!(place("2026-03-09") < place("2026-01-05"));
    }
}

#[test]
fn what_is_superseded_says_so() {
    let project = Project::new(
        "//- wiki/old.md\n---\nsuperseded_by: new\n---\nWe use tabs.\n//- wiki/new.md\nSuperseded on 2026-04-01 by a vote: We use tabs.\n\n![[old]]",
    );
    let viewer = Viewer::of(&project, &[]);
    assert_has(
        &viewer.get("/page?name=new"),
        &[
            "<mark class=\"past\"><b>PAST</b> Superseded on 2026-04-01",
            "This page is superseded by new.",
        ],
    );
    assert_has(
        &viewer.get("/"),
        &["old</a> <b class=\"badge stale\">STALE"],
    );
}

#[test]
fn a_file_says_what_it_is_for_and_its_imports_are_links() {
    let project = Project::new(
        "//- src/lib.rs\n/*!\nBakes the daily bread.\n*/\nmod oven;\nuse crate::oven::{\n    heat,\n};\npub fn bake() {}\n//- src/oven.rs\npub fn heat() {}",
    );
    let viewer = Viewer::of(&project, &[]);
    assert_has(&viewer.get("/"), &["\">Bakes the daily bread."]);
    assert_has(
        &viewer.get("/page?name=src/lib.rs"),
        &["title=\"pub fn heat()\">heat</a>"],
    );
}

#[test]
fn the_steps_of_a_function_are_not_folded_behind_its_getters() {
    let project = Project::new(HTTP);
    let getters: String = (0..20).map(|n| format!("def get{n}(): ...\n")).collect();
    let calls: String = (0..20).map(|n| format!("    get{n}()\n")).collect();
    project.write(
        "src/job.py",
        format!("{getters}def store():\n    a = 1\n    return a\ndef run():\n{calls}    store()\n"),
    );
    let page = Viewer::of(&project, &[]).get("/page?name=src/job.py%23run");
    let place = |text: &str| page.find(text).unwrap();
    assert!(place("<code>get0<") < place("<code>store<"));
    assert!(place("<code>store<") < place("<summary>5 more"));
}

#[test]
fn a_search_lists_its_passages() {
    let project = Project::new(
        "//- a.py\ndef boil_kettle():\n    return 'hot water'\n//- b.py\ndef fill_kettle():\n    return 'cold water'",
    );
    let page = Viewer::of(&project, &[]).get("/search?q=kettle+water");
    let (outline, _) = page.split_once("class=\"body\"").unwrap();
    assert_has(outline, &[">boil_kettle</a>", ">fill_kettle</a>"]);
}

#[test]
fn a_doc_that_starts_with_its_name_is_not_named_again() {
    let project = Project::new(
        "//- oven/heat.go\npackage oven\n\nfunc Open() {}\n\n// Warm heats the oven.\nfunc Warm() {}",
    );
    let page = Viewer::of(&project, &[]).get("/folder?path=oven");
    assert_has(&page, &["\">Warm heats the oven."]);
}

#[test]
fn a_window_does_not_wait_for_a_large_diagram() {
    let project = Project::new("//- .obsidian/app.json\n{}");
    let arrows: String = (0..9).map(|n| format!("n{n} --> n{}\n", n + 1)).collect();
    project.write(
        "a.md",
        format!("Above.\n\n```mermaid\ngraph LR\n{arrows}```\n"),
    );
    let viewer = Viewer::of(&project, &[]);
    let as_window = format!("{}\r\nSec-Fetch-Mode: navigate", viewer.address);
    let open = || viewer.request("GET /page?name=a", &as_window);
    assert_has(
        &open(),
        &[
            "Above.",
            "Drawing the diagram",
            "data-version=\"unfinished\"",
        ],
    );
    assert_has(&viewer.get("/page?name=a"), &["alt=\"Diagram"]);
    assert_lacks(&open(), &["Drawing the diagram", "unfinished"]);
}

#[test]
fn a_window_does_not_wait_for_the_health_of_a_large_wiki() {
    let project = Project::new("//- .obsidian/app.json\n{}");
    for number in 0..1_001 {
        project.write(&format!("n{number}.md"), "See [it](gone.md).\n");
    }
    let viewer = Viewer::of(&project, &[]);
    let as_window = format!("{}\r\nSec-Fetch-Mode: navigate", viewer.address);
    // It is prepared in the background, and a change is seen only by a request.
    viewer.get("/health");
    project.write("n0.md", "See [it](lost.md).\n");
    assert_has(
        &viewer.request("GET /health", &as_window),
        &["Checking", "data-version=\"unfinished\""],
    );
    assert_has(&viewer.get("/health"), &["All 1001"]);
    assert_has(&viewer.request("GET /health", &as_window), &["All 1001"]);
}

#[test]
fn the_home_page_shows_the_main_flow() {
    let project = Project::new(
        "//- main.go\npackage main\n\nfunc main() { serve() }\n\nfunc serve() { fetch(); store() }\n\n// fetch gets a feed.\nfunc fetch() {}\n\nfunc store() {}",
    );
    let viewer = Viewer::of(&project, &[]);
    let page = viewer.get("/");
    let (_, flow) = page.split_once("How it runs").unwrap();
    let (flow, _) = flow.split_once("</section>").unwrap();
    assert_has(flow, &[">main<", ">serve<", "gets a feed", ">store<"]);
    assert_eq!(flow.matches("<ul>").count(), 3, "{flow}");
    assert_has(
        &viewer.get("/page?name=main.go%23main"),
        &["A program starts here"],
    );
}

#[test]
fn a_licence_is_folded_unless_it_is_asked_for() {
    let project = Project::new(HTTP);
    let lines = |mark: &str| {
        format!("{mark} Copyright 2026 Ana\n{mark}\n{mark} Free to use.\n{mark} No warranty.\n")
    };
    project.write(
        "a.py",
        format!("{}\n# It boils.\ndef boil(): ...\n", lines("#")),
    );
    project.write("b.rs", format!("{}fn boil() {{}}\n", lines("//")));
    project.write("C.java", format!("/*\n{} */\nclass C {{}}\n", lines(" *")));
    project.write(
        "d.py",
        format!("def boil(): ...\n{}", lines("#")).replace("def", "\ndef"),
    );
    project.write(
        "e.rs",
        "// SPDX-License-Identifier: MIT\n//! Boils.\n//!\n//! Never twice.\nfn boil() {}\n",
    );
    let viewer = Viewer::of(&project, &[]);
    for (name, length) in [("a.py", 4), ("b.rs", 4), ("C.java", 6)] {
        assert_has(
            &viewer.get(&format!("/page?name={name}")),
            &[&format!("Licence, {length} lines")],
        );
    }
    for name in ["a.py:2", "d.py", "e.rs"] {
        assert_lacks(&viewer.get(&format!("/page?name={name}")), &["Licence,"]);
    }
}

#[test]
fn a_result_is_drawn_as_it_is_whatever_it_looks_like() {
    let project = Project::new(HTTP);
    project.write(
        "raw/odd name, 2.md",
        "The kettle says {STALE: nothing} at src/http.py:1.\n",
    );
    let viewer = Viewer::of(&project, &[]);
    let page = viewer.get("/search?q=kettle");
    assert_has(
        &page,
        &["name=raw/odd%20name%2C%202.md%3A1", "{STALE: nothing}"],
    );
    assert_lacks(&page, &["<b>STALE</b>"]);
}
