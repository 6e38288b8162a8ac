use crate::support::*;

const VAULT: &str = "
    //- .obsidian/app.json
    {}
    //- index.md
    # My index
    - [[Cache]] - by hand
    //- log.md
    ## [2026-04-01] ingest | One

    ## [2026-04-02] ingest | Two
    //- Notes/Cache.md
    ---
    related: \"[[Deep/Store]]\"
    ---
    ## How it works
    A block. ^b1

    | a |
    |---|
    | [[Store\\|store]] |

    [[cache#How it works]] [[Cache#^b1]] ![[pic.png]] [[Caf\u{e9}]] %%[[hidden]]%% [[Nowhere]]
    ```sh
    [[ -f x ]]
    ```
    //- Notes/Deep/Store.md
    Typed.[^1]

    [^1]: raw/a.md \"Hello\"
    //- raw/a.md
    Hello.
    //- Cafe\u{301}.md
    Coffee.
    //- files/pic.png
    x
";

#[test]
fn a_script_does_not_make_a_vault_a_code_project() {
    let project = Project::new(&format!(
        "{VAULT}\n    //- publish.js\n    function f() {{}}"
    ));
    (0..9).for_each(|number| project.write(&format!("{number}.md"), "A note."));
    assert_lacks(
        &(project.ok(&["read-index"]) + &project.ok(&["init"])),
        &["JavaScript", "architecture"],
    );
}

#[test]
fn links_resolve_as_in_obsidian_and_foreign_rules_are_one_line() {
    let project = Project::new(VAULT);
    let text = project.run(&["lint"]).text;
    assert!(
        text.contains("`Nowhere` does not exist") && text.starts_with("1 error"),
        "{text}"
    );
    assert_eq!(text.matches("missing-type").count(), 1);
}

#[test]
fn moving_in_keeps_every_byte_and_the_wikis_own_forms() {
    let project = Project::new(VAULT);
    let before = project.files();
    project.ok(&["init"]);
    for (path, bytes) in &before {
        assert!(
            if path == "index.md" {
                project.files()[path].starts_with(bytes)
            } else {
                project.files()[path] == *bytes
            },
            "{path}"
        );
    }
    assert!(
        !project.path("Notes/index.md").exists()
            && !project.read("index.md").contains("[[Notes/Cache")
    );
    assert_has(&project.ok(&["ingest"]), &["Nothing changed"]);
    project.save("Notes/New Idea", "It builds on [[Cache]].");
    assert_has(
        &(project.read("Notes/New Idea.md") + &project.read("index.md")),
        &["on [[Cache]].", "[[Notes/New Idea|New Idea]]"],
    );
    assert_has(
        project.read("log.md").split("| Two").nth(1).unwrap(),
        &["] wrote | Notes/New Idea"],
    );
    project.ok(&["ingest", "move", "Store", "Shop"]);
    assert_has(
        &project.read("Notes/Cache.md"),
        &["\"[[Notes/Deep/Shop]]\"", "[[Notes/Deep/Shop\\|store]]"],
    );
}

#[test]
fn openwikis_claims_are_checked_against_todays_code() {
    use sha2::Digest;
    let project = Project::new(
        "//- a.ts\nlet a = 1;\n//- openwiki/index.md\n[P](p.md)\n//- openwiki/p.md\nA is one.",
    );
    let hash: String = sha2::Sha256::digest("let a = 1;\n")
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    project.write("openwiki/.claims/p.json", format!(r#"{{"claims": [{{"statement": "A is one.", "evidence": [{{"resource": "repo://a.ts#L1-L1", "version": "repo-lines-v1:sha256:{hash}:x"}}]}}]}}"#));
    project.write("a.ts", "// above\nlet a = 1;\n");
    assert_lacks(&project.findings(), &["openwiki-claim"]);
    project.write("a.ts", "let a = 2;\n");
    assert_has(&project.findings(), &["error openwiki-claim openwiki/p.md"]);
}

#[test]
fn an_unchanged_claim_holds_whatever_its_path_its_line_ends_or_its_former_length() {
    use sha2::Digest;
    let project = Project::new("//- openwiki/index.md\n[P](p.md)\n//- openwiki/p.md\nA is one.");
    let two_lines = "let a = 1;\r\nlet b = 2;\n";
    // The last has `{"selectedLineCount":2}` after its hash.
    let claims = [
        (
            "app/[id]/a b.ts",
            "app/%5Bid%5D/a%20b.ts",
            "let a = 1;\n",
            "let a = 1;\n",
            "",
        ),
        (
            "crlf.ts",
            "crlf.ts#L1-L1",
            "let a = 1;\r\n",
            "let a = 1;\r\n",
            "",
        ),
        (
            "other-clone.ts",
            "other-clone.ts",
            "let a = 1;\n",
            "let a = 1;\r\n",
            "",
        ),
        (
            "bom.ts",
            "bom.ts",
            "\u{feff}let a = 1;\n",
            "\u{feff}let a = 1;\n",
            "",
        ),
        (
            "c#.ts",
            "c%23.ts#L1-L1",
            two_lines,
            two_lines,
            ":eyJzZWxlY3RlZExpbmVDb3VudCI6Mn0",
        ),
    ];
    for (path, resource, text, hashed, details) in claims {
        let digest = sha2::Sha256::digest(hashed);
        let hash: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        let evidence = serde_json::json!({
            "resource": format!("repo://{resource}"),
            "version": format!("repo-lines-v1:sha256:{hash}{details}"),
        });
        let json =
            serde_json::json!({"claims": [{"statement": "A is one.", "evidence": [evidence]}]});
        project.write("openwiki/.claims/p.json", json.to_string());
        project.write(path, text);
        assert!(!project.findings().contains("openwiki-claim"), "{path}");
        project.replace(path, "1", "7");
        assert!(project.findings().contains("openwiki-claim"), "{path}");
    }
}
