use super::*;

#[test]
fn a_moved_file_or_folder_is_reported_with_its_new_path() {
    let project = committed(
        "
        //- src/commands.py
        def run():
            pass
        //- src/old.py
        LIMIT = 1
        //- test/core/a.test.ts
        it('adds', () => {})
        //- docs/setup.md
        Install it.
        //- AGENTS.md
        Commands are in `src/commands.py`, and limits in src/old.py.
        Put tests in `test/core/`.
        See [the setup](docs/setup.md#top).
        ```sh
        vitest run test/core/*.test.ts
        ```
        ",
    );
    project.write("src/cli/__init__.py", "");
    project.git(&["mv", "src/commands.py", "src/cli/commands.py"]);
    project.git(&["mv", "test/core", "test/unit"]);
    project.git(&["mv", "docs/setup.md", "docs/install.md"]);
    project.git(&["rm", "-q", "src/old.py"]);
    project.commit("Move things");
    assert_eq!(
        drift(&project),
        [
            "AGENTS.md:1 `src/commands.py` was renamed to `src/cli/commands.py`",
            "AGENTS.md:1 `src/old.py` was removed",
            "AGENTS.md:2 `test/core/` was renamed to `test/unit/`",
            "AGENTS.md:3 `docs/setup.md` was renamed to `docs/install.md`",
            "AGENTS.md:5 `test/core/` was renamed to `test/unit/`",
        ]
    );
}

#[test]
fn a_file_that_moved_twice_is_reported_where_it_is_now() {
    let project = committed("//- lib/a.rb\nA = 1\n//- README.md\nStart at `lib/a.rb`.");
    project.git(&["mv", "lib/a.rb", "lib/b.rb"]);
    project.commit("Once");
    project.git(&["mv", "lib/b.rb", "lib/c.rb"]);
    project.commit("Twice");
    assert_eq!(
        drift(&project),
        ["README.md:1 `lib/a.rb` was renamed to `lib/c.rb`"]
    );
}

#[test]
fn a_module_is_reported_as_it_is_imported() {
    let project = committed(
        "
        //- shop/__init__.py
        //- shop/vat.py
        RATE = 20
        //- README.md
        ```python
        from shop.vat import RATE
        ```
        ",
    );
    project.git(&["mv", "shop/vat.py", "shop/tax.py"]);
    project.commit("Say tax");
    assert_eq!(
        drift(&project),
        ["README.md:2 `shop.vat` was renamed to `shop.tax`"]
    );
}

#[test]
fn output_that_is_no_longer_committed_and_paths_that_never_were_are_left_alone() {
    let project = committed(
        "
        //- src/app.js
        export const app = 1
        //- dist/app.js
        var app = 1
        //- AGENTS.md
        The build writes `dist/app.js`. Add your own `src/plugin.js`.
        ",
    );
    project.git(&["rm", "-rq", "dist"]);
    project.write(".gitignore", "dist/\n");
    project.commit("Ignore the build");
    assert_eq!(drift(&project), [""; 0]);
}

#[test]
fn the_rules_of_each_editor_are_checked() {
    let files = [
        ".clinerules",
        ".cursor/rules/style.mdc",
        ".cursorrules",
        ".github/copilot-instructions.md",
        ".windsurf/rules/style.md",
        "CLAUDE.md",
        "docs/guide.rst",
        "wiki/notes.md",
    ];
    let docs = files.map(|file| format!("//- {file}\nAlways call ``round_price``.\n"));
    assert_eq!(
        drift(&shop(&docs.concat())),
        files.map(|file| format!("{file}:1 {RENAMED}"))
    );
}

#[test]
fn a_name_that_went_with_its_module_is_reported_in_full() {
    let project = committed(
        "
        //- shop/__init__.py
        //- shop/vat.py
        class VatRule:
            pass
        //- README.md
        Use `shop.vat.VatRule`.
        ",
    );
    project.git(&["rm", "-q", "shop/vat.py"]);
    project.commit("Drop VAT");
    assert_eq!(
        drift(&project),
        ["README.md:1 `shop.vat.VatRule` was removed from shop/vat.py"]
    );
}
