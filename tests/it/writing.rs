use crate::support::*;

const RETRIES: &str = "A failed request is retried three times before the client gives up.[^1] Each attempt first checks that the address is ready.[^1]\n\n[^1]: src/http.py#fetch";

#[test]
fn a_write_gets_its_frontmatter_footnotes_links_index_and_log() {
    let project = Project::new(HTTP);
    project.save("Retries", &format!("See [[src]].\n\n{RETRIES}"));
    let page = project.read("wiki/concepts/retries.md");
    assert_has(
        &page,
        &[
            "---\ntype: concept\ntitle: Retries\n---\n\nSee [src](../components/src.md).",
            "]: [src/http.py#Client.fetch](../../src/http.py) <!-- wikic:1 ",
        ],
    );
    assert_eq!(page.matches("wikic:1").count(), 2);
    assert_has(
        &(project.read("wiki/concepts/index.md") + &project.read("wiki/log.md")),
        &["[Retries](retries.md)", "Wrote `concepts/retries`"],
    );
    assert_lacks(&project.findings(), &["error", "warning"]);
}

#[test]
fn awkward_titles_get_portable_names_and_valid_yaml() {
    let project = Project::new("");
    for title in ["C++", "C#", "缓存", "CON", "a: b"] {
        project.save(title, "Words.");
        assert_has(
            &project.ok(&["read-page", title]),
            &[&format!("\"{title}\"")],
        );
    }
    assert_has(
        &project.read("wiki/concepts/index.md"),
        &["cpp.md", "c-sharp.md", "缓存.md", "con-page.md", "a-b.md"],
    );
    assert_lacks(&project.findings(), &["error"]);
}

#[test]
fn a_refusal_lists_every_bad_citation_with_the_nearest_real_one() {
    let project = Project::new(HTTP);
    project.save("Retries", RETRIES);
    let content = "A.[^1] B.[^2] C.[^3] D.[^4] E.[^5] F.[^6]\n\n[^1]: src/http.py#L90\n[^2]: src/http.py#fetsh\n[^3]: src/http.py \"we got it all\"\n[^4]: wiki/concepts/retries.md\n[^5]: src/htp.py";
    let error = project.refused(&["ingest", "write", "x", "--content", content]);
    assert_has(
        &error,
        &[
            "6 problems",
            "has 19 lines",
            "src/http.py#Client.fetch",
            "nearest is line 11",
            "never evidence",
            "did you mean src/http.py",
            "not defined",
        ],
    );
}

#[test]
fn a_page_that_repeats_another_is_refused_unless_forced() {
    let project = Project::new(HTTP);
    project.save("Retries", RETRIES);
    let again = [
        "ingest",
        "write",
        "Retry policy",
        "--content",
        "The client retries failed requests three times, and then gives up. Attempts check that the address is ready. Logs help.",
        "--force",
    ];
    assert_has(&project.refused(&again[..5]), &["enrich concepts/retries"]);
    project.ok(&again);
    assert_has(&project.findings(), &["warning duplicate"]);
}

#[test]
fn a_link_to_no_page_is_saved_reported_and_mended_when_the_page_comes() {
    let project = Project::new("");
    assert_has(
        &project.save(
            "Retries",
            "They wait longer each time, as [[Back Off]] explains at length, so that servers can recover.",
        ),
        &["no page yet", "enrich:Back Off"],
    );
    project.save("Back off", "Doubling.");
    assert_has(
        &project.read("wiki/concepts/retries.md"),
        &["[Back Off](back-off.md)"],
    );
}

#[test]
fn a_blind_write_over_a_long_page_is_told_to_read_it() {
    let project = Project::new("");
    project.save("concepts/a", &"The oven is hot. ".repeat(400));
    let refusal = project.refused(&["ingest", "write", "a", "--content", "Blind."]);
    assert_has(&refusal, &["needs `base`", "Read it with read_page"]);
    assert!(!refusal.contains("oven"), "{refusal}");
}

#[test]
fn the_second_of_two_writers_is_refused_and_shown_the_text() {
    let project = Project::new("");
    project.save("concepts/a", "## One\n\nOld.\n\n## Two\n\nOther.");
    let base = project.revision("a#One");
    project.ok(&["ingest", "append", "a#Two", "--content", "More."]);
    assert_has(
        &project.refused(&["ingest", "write", "a#One", "--content", "Blind."]),
        &["needs `base`"],
    );
    project.ok(&[
        "ingest",
        "write",
        "a#One",
        "--base",
        &base,
        "--content",
        "First.",
    ]);
    assert_has(
        &project.refused(&[
            "ingest",
            "write",
            "a#One",
            "--base",
            &base,
            "--content",
            "Second.",
        ]),
        &["First.", "{revision: "],
    );
    assert!(
        project
            .read("wiki/concepts/a.md")
            .ends_with("## One\n\nFirst.\n\n## Two\n\nOther.\n\nMore.\n")
    );
}

#[test]
fn own_frontmatter_and_a_fence_around_the_whole_are_taken_in() {
    let project = Project::new("");
    project.save(
        "concepts/a",
        "```markdown\n---\ntitle: Mine\ntags: [x] # kept\n---\nBody.\n```",
    );
    assert_eq!(
        project.read("wiki/concepts/a.md"),
        "---\ntype: concept\ntitle: Mine\ntags: [x] # kept\n---\n\nBody.\n"
    );
}

#[test]
fn what_a_read_shows_can_be_written_back_unless_it_was_cut() {
    let project = Project::new(HTTP);
    project.save("components/src", &format!("---\ndescription: Core\n---\n## Retries\n\n{RETRIES}\n\n## Table\n\n| a | b |\n|---|---|\n| cap | three[^2] |\n\n[^2]: src/limits.py \"MAX_TRIES = 3\""));
    project.replace("src/limits.py", "3", "5");
    let before = (project.files(), project.statuses("src"));
    for page in ["components/src", "components/src#Table"] {
        project.ok(&[
            "ingest",
            "write",
            page,
            "--base",
            &project.revision(page),
            "--content",
            &project.ok(&["read-page", page]),
        ]);
        assert_eq!((project.files(), project.statuses("src")), before);
    }
    project.ok(&[
        "ingest",
        "write",
        "src",
        "--base",
        &project.revision("src"),
        "--content",
        &project
            .ok(&["read-page", "src"])
            .replace("## Table", "## Limits"),
    ]);
    assert_eq!(
        project.read("wiki/components/src.md"),
        String::from_utf8_lossy(&before.0["wiki/components/src.md"])
            .replace("## Table", "## Limits")
    );
    let cut = project.ok(&["read-page", "src", "--budget", "130"]);
    assert_has(
        &project.refused(&[
            "ingest",
            "write",
            "src",
            "--base",
            &project.revision("src"),
            "--content",
            &cut,
        ]),
        &["was cut"],
    );
}

#[test]
fn edit_replaces_or_removes_one_passage_with_its_footnote() {
    let project = Project::new(HTTP);
    project.save("Retries", RETRIES);
    assert_has(
        &project.refused(&[
            "ingest",
            "edit",
            "retries",
            "--old",
            " is ",
            "--content",
            "x",
        ]),
        &["occurs 2 times"],
    );
    project.ok(&[
        "ingest",
        "edit",
        "retries",
        "--old",
        "A failed request is retried three times before the client gives up.",
        "--content",
        "Closing flushes.[^1]\n\n[^1]: src/http.py#close",
    ]);
    project.ok(&[
        "ingest",
        "edit",
        "retries",
        "--old",
        "Each attempt first checks that the address is ready.",
        "--content",
        "",
    ]);
    let page = project.read("wiki/concepts/retries.md");
    assert!(
        page.contains("Closing flushes.[^")
            && page.contains("#close")
            && !page.contains("fetch")
            && !page.contains("\n\n\n"),
        "{page}"
    );
}

#[test]
fn links_and_citations_follow_a_move_and_a_merge() {
    let project = Project::new(HTTP);
    project.save("Retries", RETRIES);
    project.save(
        "Closing",
        "Closing flushes, unlike [retries](retries.md).[^1]\n\n[^1]: src/http.py#close",
    );
    assert_has(
        &project.refused(&["ingest", "delete", "retries"]),
        &["linked from concepts/closing"],
    );
    project.ok(&["ingest", "move", "retries", "decisions/net/tries"]);
    assert_has(
        &project.read("wiki/concepts/closing.md"),
        &["(../decisions/net/tries.md)"],
    );
    assert_has(
        &project.read("wiki/decisions/net/tries.md"),
        &["(../../../src/http.py)", "type: decision"],
    );
    project.save(
        "Index of ends",
        "See [the end](closing.md), which comes last of all the steps that a client takes in its life.",
    );
    project.ok(&["ingest", "merge", "closing", "tries"]);
    assert_has(
        &project.read("wiki/concepts/index-of-ends.md"),
        &["(../decisions/net/tries.md#closing)"],
    );
    project.ok(&["ingest", "delete", "index-of-ends"]);
    assert_eq!(project.statuses("Closing"), ["fresh"; 3]);
    assert!(!project.path("wiki/concepts/index.md").exists());
    assert_lacks(&project.findings(), &["error", "warning"]);
}

#[test]
fn undo_walks_back_but_never_over_a_persons_edit() {
    let project = Project::new(HTTP);
    project.ok(&["init"]);
    let before = project.files();
    project.ok(&[
        "ingest",
        "write",
        "Retries",
        "--content",
        RETRIES,
        "--dry-run",
    ]);
    assert_eq!(project.files(), before);
    project.save("Retries", RETRIES);
    project.ok(&["ingest", "delete", "retries"]);
    project.ok(&["ingest", "undo"]);
    project.ok(&["ingest", "undo"]);
    assert_eq!(project.files(), before);
    project.save("Retries", RETRIES);
    project.replace("wiki/concepts/retries.md", "A failed", "My failed");
    assert_has(&project.refused(&["ingest", "undo"]), &["changed since"]);
}

#[test]
fn words_that_resemble_ours_are_never_lost() {
    let project = Project::new(HTTP);
    let code = "```yaml\nschedule: {at: noon}\n{unchecked: true}\n```";
    project.save(
        "concepts/a",
        &format!("---\nowner: Ana\n---\n{code}\n\nIt flushes.[^1]\n\n[^1]: src/http.py \"client.flush()\" my caveat"),
    );
    project.replace("src/http.py", "flush()", "flush() or 1");
    project.ok(&["ingest", "confirm", "a", "--base", &project.revision("a")]);
    project.save("concepts/b", "---\nowner: Bo\n---\nOther.");
    project.ok(&["ingest", "merge", "a", "b"]);
    assert_has(
        &project.read("wiki/concepts/b.md"),
        &[code, "my caveat", "owner: Ana", "owner: Bo"],
    );
    let typed = [
        "- \"Never deploy on Fridays\"",
        "- [Runbook](https://example.com/run)",
        "```mermaid\ngraph LR\n  a --> b\n```",
    ];
    project.replace(
        "wiki/architecture.md",
        "<!-- wikic:end",
        &format!("{}\n<!-- wikic:end", typed.join("\n")),
    );
    project.ok(&["ingest"]);
    assert!(
        project
            .read("wiki/architecture.md")
            .ends_with(&format!("wikic:end -->\n\n{}\n", typed.join("\n")))
    );
}

#[test]
fn a_footnote_that_marks_nothing_is_left_out_with_a_warning() {
    let project = Project::new(HTTP);
    let answer = project.save(
        "concepts/a",
        "It closes.[^1]\n\n[^1]: src/http.py#close\n[^2]: src/limits.py",
    );
    assert_has(&answer, &["[^2] marks no sentence"]);
    assert_lacks(&answer, &["[^1] marks no"]);
    assert_lacks(&project.read("wiki/concepts/a.md"), &["limits.py"]);
}

#[test]
fn a_plan_is_saved_where_it_is_read_and_links_to_its_pages_are_not_broken() {
    let project = Project::new("//- a.py\ndef f(): 1");
    let plan = "---\ntype: wiki-plan\n---\n- [Pay](concepts/pay.md): How to pay.";
    let refusal = project.refused(&["ingest", "write", "roadmap", &format!("--content={plan}")]);
    assert_has(&refusal, &["only wiki/plan.md"]);
    project.ok(&["ingest", "write", "plan", &format!("--content={plan}")]);
    assert_has(&project.read("wiki/plan.md"), &["How to pay"]);
    let answer = project.save("concepts/shop", "See [Pay](pay.md) and [Ship](ship.md).");
    assert_has(&answer, &["no page yet for the link to ship.md;"]);
}
