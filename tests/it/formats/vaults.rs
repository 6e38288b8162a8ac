use crate::support::*;

const VAULT: &str = "//- .obsidian/app.json\n{}\n";

#[test]
fn a_word_is_found_as_a_plain_keyboard_types_it() {
    let project = Project::new(
        "//- a.md\nWrocław opens.\n//- b.md\n本日ｻｰﾊﾞｰ移行完了\n//- c.md\nTromsø Straße\n//- d.md\nバスで",
    );
    for (question, file) in [
        ("Wroclaw", "a.md"),
        ("サーバー", "b.md"),
        ("tromso strasse", "c.md"),
        ("ﾊﾞｽ", "d.md"),
    ] {
        assert_eq!(project.hits(&[question])[0], file, "{question}");
    }
}

#[test]
fn a_link_without_accents_and_an_alias_in_any_case_find_their_page() {
    let pages = "//- people/ışık-yılmaz.md\n---\nAliases: [IY]\n---\nA gardener.\n//- Garden.md\nSee [[isik-yilmaz]].";
    let project = Project::new(&format!("{VAULT}{pages}"));
    assert_has(
        &project.run(&["lint", "--rule", "broken-link"]).text,
        &["ışık-yılmaz"],
    );
    assert_has(&project.ok(&["read-page", "IY"]), &["A gardener"]);
}

#[test]
fn a_canvas_follows_its_pages() {
    let card =
        r#"{"nodes":[{"type":"file", "file":"Seeds.md"},{"type":"text","text":"Seeds.md"}]}"#;
    let project = Project::new(&format!(
        "{VAULT}//- Seeds.md\nSow in May.\n//- Board.canvas\n{card}"
    ));
    assert_has(
        &project.refused(&["ingest", "delete", "Seeds"]),
        &["Board.canvas"],
    );
    assert_has(
        &project.ok(&["ingest", "move", "Seeds", "--to", "store/Packets"]),
        &["Board.canvas"],
    );
    let canvas = project.read("Board.canvas").to_lowercase();
    assert_has(
        &canvas,
        &[r#""file":"store/packets.md""#, r#""text":"seeds.md""#],
    );
}
