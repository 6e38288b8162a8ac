use std::path::{Path, PathBuf};

/// A module may use those after it, and none before.
const LAYERS: [&str; 27] = [
    "cli",
    "mcp",
    "view",
    "install",
    "eval",
    "session",
    "generate",
    "ops",
    "snapshot",
    "retrieval",
    "lint",
    "tasks",
    "authoring",
    "search",
    "compile",
    "analysis",
    "evidence",
    "graph",
    "source",
    "store",
    "llm",
    "http",
    "model",
    "manifest",
    "document",
    "code",
    "page",
];
const OWNERS: [(&str, &str); 6] = [
    ("rmcp", "mcp"),
    ("tantivy", "search"),
    ("git2", "source"),
    ("tree_sitter", "code"),
    ("pulldown_cmark", "page"),
    ("axum", "view"),
];

/// Each source file, from `src/`, with its text.
fn sources() -> Vec<(PathBuf, String)> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = ignore::Walk::new(&top).map(|it| it.unwrap().into_path());
    let read = |file: PathBuf| {
        (
            file.strip_prefix(&top).unwrap().to_owned(),
            std::fs::read_to_string(&file).unwrap(),
        )
    };
    files
        .filter(|it| it.extension().is_some_and(|it| it == "rs"))
        .map(read)
        .collect()
}

#[test]
fn only_a_languages_own_file_names_it() {
    let named = regex::Regex::new(r"Language::(?:C\b|[A-Z][a-z])").unwrap();
    for (file, text) in sources()
        .iter()
        .filter(|(file, _)| !file.starts_with("code/languages"))
    {
        assert!(
            !named.is_match(text),
            "{} names a language: add a quirk to its spec",
            file.display()
        );
    }
}

#[test]
fn imports_point_one_way_and_each_large_dependency_has_one_home() {
    let import = regex::Regex::new(r"crate::(\w+|\{[^}]*\})").unwrap();
    for (file, text) in sources() {
        let module = Path::new(file.iter().next().unwrap())
            .file_stem()
            .unwrap()
            .to_str()
            .unwrap();
        if matches!(module, "lib" | "main" | "properties" | "snapshots") {
            continue;
        }
        let place = LAYERS
            .iter()
            .chain(&["base"])
            .position(|it| *it == module)
            .unwrap_or_else(|| panic!("{module} has no layer"));
        for used in import
            .captures_iter(&text)
            .flat_map(|it| it.get(1).unwrap().as_str().split(['{', '}', ',', ' ']))
        {
            assert!(
                !LAYERS[..place].contains(&used),
                "{} uses {used}, which is above it",
                file.display()
            );
        }
        OWNERS.iter().for_each(|(dependency, owner)| {
            assert!(
                module == *owner || !text.contains(&format!("{dependency}::")),
                "{} uses {dependency}",
                file.display()
            )
        });
    }
}
