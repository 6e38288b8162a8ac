//! What tells the project's dead name from a library's or an example's.

use super::*;

#[test]
fn a_name_that_the_doc_imports_from_a_library_is_the_librarys() {
    let project = committed(
        r#"
        //- package.json
        {"name": "@acme/kit"}
        //- shop/auth.py
        class Auth:
            def from_url(self):
                pass
        def round_price():
            pass
        //- src/pad.js
        export function leftPad() {}
        export function rightPad() {}
        //- README.md
        ```python
        import redis
        from shop.auth import round_price
        redis.from_url("redis://")
        ```
        ```js
        import { leftPad } from 'kit-pads'
        import { rightPad } from '@acme/kit'
        ```
        ```go
        import "example.com/acme/tools"
        tools.NewRunner()
        ```
        //- run.go
        package tools
        func NewRunner() {}
        "#,
    );
    project.write("shop/auth.py", "");
    project.write("src/pad.js", "");
    project.write("run.go", "package tools\n");
    project.commit("Do less");
    assert_eq!(
        drift(&project),
        [
            "README.md:3 `round_price` was removed from shop/auth.py",
            "README.md:8 `rightPad` was removed from src/pad.js",
            "README.md:12 `tools.NewRunner` was removed from run.go",
        ]
    );
}

#[test]
fn what_a_new_dependency_took_over_is_still_there() {
    let project = committed(
        "
        //- requirements.txt
        six
        //- shop/load.py
        class Loader:
            def add_path(self):
                pass
        //- docs/load.md
        Call `Loader.add_path`.
        ",
    );
    project.write("requirements.txt", "six\nloaders\n");
    let code = "import loaders\nclass Loader(loaders.Base):\n    pass\n";
    project.write("shop/load.py", code);
    project.commit("Use a library");
    let_time_pass(&project);
    assert_eq!(drift(&project), [""; 0]);
}

#[test]
fn a_doc_that_runs_mostly_made_up_tasks_speaks_of_its_readers() {
    let project = committed(
        "
        //- justfile
        check:
            ruff .
        //- README.md
        Try `just build`, `just serve`, `just deploy` and `just check`.
        //- docs/release.md
        Run `just check`.
        ",
    );
    project.write("justfile", "");
    project.commit("Check no more");
    assert_eq!(
        drift(&project),
        ["docs/release.md:1 `check` was removed from justfile"]
    );
}

#[test]
fn a_setting_that_was_read_is_the_projects_and_one_that_was_passed_on_is_not() {
    let project = committed(
        r#"
        //- lib/log.js
        function log(opts) {
          if (opts.quietFlush) return new Checker({ allErrors: true })
        }
        //- lib/mail.rb
        def deliver(options)
          retry if options[:max_tries]
        end
        //- conf/conf.go
        package conf
        type Conf struct {
        	Dir string `yaml:"cache_dir,omitempty"`
        }
        //- README.md
        Set `quietFlush`, `max_tries`, `cache_dir` or `allErrors`.
        "#,
    );
    for path in ["lib/log.js", "lib/mail.rb", "conf/conf.go"] {
        project.write(path, "");
    }
    project.commit("Take no settings");
    assert_eq!(
        drift(&project),
        [
            "README.md:1 `cache_dir` was removed from conf/conf.go",
            "README.md:1 `max_tries` was removed from lib/mail.rb",
            "README.md:1 `quietFlush` was removed from lib/log.js",
        ]
    );
}

#[test]
fn only_the_newest_folder_of_a_version_is_checked_unless_it_is_an_archive() {
    let project = shop(
        "
        //- docs/v9/use.md
        Call `round_price`.
        //- docs/v10/use.md
        Call `round_price`.
        //- docs/v10/examples/a.md
        An example.
        //- docs/v10/upgrading.md
        Call `round_price`.
        ",
    );
    assert_eq!(drift(&project), [format!("docs/v10/use.md:1 {RENAMED}")]);
    project.write("docs/use.md", "Call `round_amount`.\n");
    project.write("docs/start.md", "Install it.\n");
    assert_eq!(drift(&project).len(), 1);
    project.write("docs/end.md", "Remove it.\n");
    assert_eq!(drift(&project), [""; 0]);
}

#[test]
fn the_title_of_a_test_keeps_no_name_alive() {
    let project = shop(
        "//- README.md\nCall `round_price`.\n//- tests/tax.test.js\nit('round_price works', () => {})",
    );
    let_time_pass(&project);
    assert_eq!(drift(&project), [format!("README.md:1 {RENAMED}")]);
}

#[test]
fn a_doc_that_moved_is_faulted_for_a_link_to_a_page_that_moved_elsewhere() {
    let project = committed("//- help.md\nSee [shells](shells.md).\n//- shells.md\nUse bash.");
    project.write("site/more/index.md", "More.\n");
    project.git(&["mv", "help.md", "site/help.md"]);
    project.git(&["mv", "shells.md", "site/more/bash.md"]);
    project.commit("Make a site");
    assert_eq!(
        drift(&project),
        ["site/help.md:1 `shells.md` was renamed to `more/bash.md`"]
    );
}

#[test]
fn a_copy_stays_true_when_a_positional_parameter_is_renamed() {
    let function = "func Register(binder Binder, name string)";
    let project = Project::new(&format!("//- README.md\n```go\n{function}\n```"));
    project.write("r.go", format!("package r\n{function} {{}}\n"));
    project.commit("Start");
    project.replace("r.go", "(binder ", "(custom ");
    assert_eq!(drift(&project), [""; 0]);
    project.replace("r.go", "string)", "string, limit int)");
    assert_eq!(drift(&project).len(), 1);
}

#[test]
fn a_dead_name_that_is_copied_within_a_year_is_still_dead() {
    let project = shop("//- docs/en/use.md\nCall `round_price`.");
    let_time_pass(&project);
    project.write("docs/fr/emploi.md", "Appelez `round_price`.\n");
    let directives = "```{eval-rst}\n.. autofunction:: round_price\n   :no-index: \n```\n";
    project.write("docs/en/use.md", directives);
    project.commit("Translate");
    assert_eq!(
        drift(&project),
        [
            format!("docs/en/use.md:2 {RENAMED}"),
            format!("docs/fr/emploi.md:1 {RENAMED}")
        ]
    );
}

#[test]
fn a_line_that_has_the_new_name_too_tells_of_the_change() {
    let project = shop("//- README.md\n| `round_price` | `round_amount` |");
    assert_eq!(drift(&project), [""; 0]);
}

#[test]
fn a_member_counts_only_on_a_variable_that_may_hold_its_type() {
    let project = committed(
        "
        //- shop/auth.py
        class BasicAuth:
            def from_url(self):
                pass
        //- README.md
        Call `redis.from_url`.
        Call `auth.from_url`.
        ",
    );
    project.write("shop/auth.py", "");
    project.commit("Do less");
    assert_eq!(
        drift(&project),
        ["README.md:2 `auth.from_url` was removed from shop/auth.py"]
    );
}

#[test]
fn an_interface_that_became_an_alias_has_lost_no_member() {
    let options = "export interface Options {\n  retries: number\n  delay: number\n}\n";
    let project = Project::new(&format!("//- README.md\n```ts\n{options}```"));
    project.write("o.ts", options);
    project.commit("Start");
    project.replace("o.ts", "interface Options", "type Options =");
    assert_eq!(drift(&project), [""; 0]);
}

#[test]
fn a_copy_of_one_parameter_or_of_what_now_takes_any_is_let_be() {
    let code = "def on_load(args):\n    pass\ndef get_key(path, kind):\n    pass\n";
    let project = Project::new(&format!("//- README.md\n```python\n{code}```"));
    project.write("hooks.py", code);
    project.commit("Start");
    project.replace("hooks.py", "(args)", "(config)");
    project.replace("hooks.py", "(path, kind)", "(path, *rest)");
    assert_eq!(drift(&project), [""; 0]);
}
