use super::*;

/// The reasons that are given for `readme` once `old` has become `new` in a file.
#[track_caller]
fn after_edit(path: &str, code: &str, (old, new): (&str, &str), readme: &str) -> Vec<String> {
    let project = Project::new("");
    project.write(path, code);
    project.write("README.md", readme);
    project.commit("Start");
    assert!(code.contains(old));
    project.write(path, code.replace(old, new));
    project.commit("Edit");
    let reason = |finding: String| finding.split_once(' ').unwrap().1.to_owned();
    drift(&project).into_iter().map(reason).collect()
}

#[test]
fn a_renamed_definition_is_reported_in_each_language() {
    for (path, code) in [
        ("src/a.py", "def fetchAll(url):\n    return get(url)\n"),
        (
            "src/a.ts",
            "export const fetchAll = (url: string) => get(url)\n",
        ),
        (
            "src/a.js",
            "exports.fetchAll = function (url) {\n  return get(url)\n}\n",
        ),
        (
            "src/a.go",
            "package a\n\nfunc fetchAll(url string) {\n\tget(url)\n}\n",
        ),
        (
            "src/a.rs",
            "pub fn fetchAll(url: &str) {\n    get(url)\n}\n",
        ),
        (
            "src/A.java",
            "class A {\n  public void fetchAll(String url) {\n    get(url);\n  }\n}\n",
        ),
        (
            "src/A.cs",
            "class A {\n  public void fetchAll(string url) => Get(url);\n}\n",
        ),
        ("src/A.kt", "fun fetchAll(url: String) = get(url)\n"),
        (
            "src/a.c",
            "int fetchAll(char *url) {\n  return get(url);\n}\n",
        ),
        ("lib/a.rb", "def fetchAll(url)\n  get(url)\nend\n"),
        (
            "src/a.php",
            "<?php\nfunction fetchAll($url) {\n  return get($url);\n}\n",
        ),
    ] {
        assert_eq!(
            after_edit(path, code, ("fetchAll", "loadAll"), "Call `fetchAll(url)`."),
            ["`fetchAll` was renamed to `loadAll`"],
            "{path}"
        );
    }
}

#[test]
fn a_method_is_missed_on_its_own_type_though_another_type_has_the_name() {
    let project = committed(
        "
        //- net/client.py
        class Client:
            def open(self):
                pass
            def close(self):
                pass
        //- net/pool.py
        class Pool:
            def close(self):
                pass
        //- README.md
        Call `Client.close()`, then `Pool.close()`.
        ",
    );
    project.replace("net/client.py", "    def close(self):\n        pass\n", "");
    project.commit("Close by itself");
    assert_eq!(
        drift(&project),
        ["README.md:1 `Client.close` was removed from net/client.py"]
    );
}

#[test]
fn a_definition_that_only_moved_or_came_back_is_not_reported() {
    let project = shop("//- README.md\nCall `round_price`.");
    project.write("shop/money.py", "def round_price(price):\n    return 0\n");
    project.commit("Bring it back");
    assert_eq!(drift(&project), [""; 0]);
}

#[test]
fn a_renamed_flag_is_reported_whichever_library_declares_it() {
    for (path, code) in [
        (
            "cli.py",
            "parser.add_argument('--dry-run', help='change nothing')\n",
        ),
        (
            "cli.py",
            "@click.option(\n    \"--dry-run\",\n    is_flag=True,\n)\ndef main(): pass\n",
        ),
        (
            "cli.js",
            "program.option('-n, --dry-run', 'change nothing')\n",
        ),
        ("cli.js", "yargs.option('dry-run', { type: 'boolean' })\n"),
        (
            "cli.go",
            "package main\n\nvar dry = flag.Bool(\"dry-run\", false, \"change nothing\")\n",
        ),
        (
            "cli.rb",
            "opts.on(\"--dry-run\", \"change nothing\") { dry = true }\n",
        ),
        ("cli.sh", "case $1 in\n  --dry-run) dry=1 ;;\nesac\n"),
    ] {
        assert_eq!(
            after_edit(path, code, ("dry-run", "preview"), "Try `tool --dry-run`."),
            ["`--dry-run` was renamed to `--preview`"],
            "{code}"
        );
    }
}

#[test]
fn a_flag_that_a_field_or_a_parameter_implies_is_reported() {
    for (path, code) in [
        (
            "src/main.rs",
            "struct Args {\n    /// Change nothing\n    #[arg(short, long)]\n    dry_run: bool,\n}\n",
        ),
        (
            "cli.py",
            "def main(\n    dry_run: bool = typer.Option(False),\n):\n    pass\n",
        ),
    ] {
        assert_eq!(
            after_edit(
                path,
                code,
                ("dry_run", "only_show"),
                "Try `tool --dry-run`."
            ),
            ["`--dry-run` was renamed to `--only-show`"],
            "{code}"
        );
    }
}

#[test]
fn a_flag_with_one_dash_keeps_it() {
    let code = "package main\n\nvar dry = flag.Bool(\"dry-run\", false, \"change nothing\")\n";
    assert_eq!(
        after_edit(
            "cli.go",
            code,
            ("dry-run", "preview"),
            "Try `tool -dry-run`."
        ),
        ["`-dry-run` was renamed to `-preview`"]
    );
}

#[test]
fn a_renamed_environment_variable_is_reported() {
    for (path, code) in [
        ("app.py", "port = os.environ.get('SHOP_PORT', 80)\n"),
        ("app.js", "const port = process.env.SHOP_PORT || 80\n"),
        (
            "app.go",
            "package main\n\nvar port = os.Getenv(\"SHOP_PORT\")\n",
        ),
        (
            "app.rs",
            "fn port() {\n    std::env::var(\"SHOP_PORT\");\n}\n",
        ),
        ("app.rb", "port = ENV.fetch('SHOP_PORT')\n"),
        ("run.sh", "port=${SHOP_PORT:-80}\n"),
    ] {
        let readme = "Set `SHOP_PORT`:\n\n```sh\nexport SHOP_PORT=81\n```\n";
        assert_eq!(
            after_edit(path, code, ("SHOP_PORT", "SHOP_LISTEN"), readme),
            ["`SHOP_PORT` was renamed to `SHOP_LISTEN`"; 2],
            "{path}"
        );
    }
}

#[test]
fn a_renamed_script_or_target_is_reported() {
    let package = "{\n  \"scripts\": {\n    \"check\": \"eslint .\"\n  }\n}\n";
    for (path, code, command) in [
        ("package.json", package, "npm run check"),
        ("package.json", package, "pnpm check"),
        (
            "package.json",
            r#"{"scripts": {"check": "eslint ."}}"#,
            "yarn check",
        ),
        (
            "Makefile",
            ".PHONY: check\ncheck:\n\truff .\n",
            "make check",
        ),
        ("justfile", "check:\n    ruff .\n", "just check"),
    ] {
        assert_eq!(
            after_edit(path, code, ("check", "lint"), &format!("Run `{command}`.")),
            ["`check` was renamed to `lint`"],
            "{command}"
        );
    }
}

#[test]
fn a_copied_declaration_is_reported_with_what_it_lacks() {
    let go = "type Router interface {\n\tGet(path string)\n\tPost(path string)\n}\n";
    let edit = ("}", "\tQuery(path string)\n}");
    assert_eq!(
        after_edit(
            "r.go",
            &format!("package r\n\n{go}"),
            edit,
            &format!("```go\n{go}```")
        ),
        ["this copy of r.go#Router is out of date: it has gained `Query`"]
    );
    let ts = "export interface Options {\n  retries: number\n  delay: number\n}\n";
    assert_eq!(
        after_edit("o.ts", ts, ("delay", "backoff"), &format!("```ts\n{ts}```")),
        ["this copy of o.ts#Options is out of date: it has gained `backoff` and lost `delay`"]
    );
    let python = "def connect(host, port):\n    ...\n";
    assert_eq!(
        after_edit(
            "c.py",
            python,
            (", port", ""),
            &format!("```python\n{python}```")
        ),
        ["this copy of c.py#connect is out of date: it has lost `port`"]
    );
}

#[test]
fn an_abridged_copy_need_not_gain_members() {
    let code = "package r\n\ntype Router interface {\n\tGet(path string)\n\tPost(path string)\n}\n";
    let readme =
        "```go\ntype Router interface {\n\tGet(path string)\n\tPost(path string)\n\t// ...\n}\n```";
    let edit = ("}", "\tQuery(path string)\n}");
    assert_eq!(after_edit("r.go", code, edit, readme), [""; 0]);
}

#[test]
fn the_new_text_is_spelled_as_the_doc_spells_the_old() {
    let code = "pub struct Pool;\nimpl Pool {\n    pub fn get_one(&self) {}\n}\n";
    assert_eq!(
        after_edit(
            "src/a.rs",
            code,
            ("get_one", "take"),
            "Call `Pool::get_one`."
        ),
        ["`Pool::get_one` was renamed to `Pool::take`"]
    );
}

#[test]
fn a_copy_is_found_though_many_methods_share_its_name() {
    let interface = "type Routes interface {\n\tList() []Route\n\tMatch(path string) bool\n}\n";
    let project = Project::new(&format!("//- README.md\n```go\n{interface}```"));
    project.write("r.go", format!("package r\n{interface}"));
    for number in 0..6 {
        let code = format!("package r\nfunc (t T{number}) Routes() {{}}\n");
        project.write(&format!("t{number}.go"), code);
    }
    project.commit("Start");
    project.replace("r.go", "\n}", "\n\tFind(path string) string\n}");
    project.commit("Add Find");
    assert_eq!(
        drift(&project),
        ["README.md:2 this copy of r.go#Routes is out of date: it has gained `Find`"]
    );
}

#[test]
fn a_class_in_plain_text_an_attribute_and_a_flag_made_positional_are_reported() {
    for (code, edit, readme, reason) in [
        (
            "class BatchRunner:\n    pass\n",
            ("Batch", "Bulk"),
            "Start with the BatchRunner.",
            "`BatchRunner` was renamed to `BulkRunner`",
        ),
        (
            "class Agent:\n    def reset(self):\n        self.max_steps = 3\n",
            ("max_steps", "step_limit"),
            "Set `agent.max_steps`.",
            "`agent.max_steps` was renamed to `agent.step_limit`",
        ),
        (
            "parser.add_argument('--prompt')\n",
            ("--prompt", "prompt"),
            "Pass `--prompt`.",
            "`--prompt` was removed from app.py",
        ),
    ] {
        assert_eq!(after_edit("app.py", code, edit, readme), [reason]);
    }
}

#[test]
fn a_definition_is_found_among_the_many_files_that_used_it() {
    let project = Project::new("//- README.md\nRaise `HttpError`.");
    project.write("shop/z.py", "class HttpError:\n    pass\n");
    for number in 0..20 {
        project.write(&format!("shop/m{number}.py"), "from z import HttpError\n");
    }
    project.commit("Start");
    project.git(&["rm", "-rq", "shop"]);
    project.commit("Start again");
    assert_eq!(
        drift(&project),
        ["README.md:1 `HttpError` was removed from shop/z.py"]
    );
}

#[test]
fn a_bare_signature_and_a_variable_that_a_script_expands_are_reported() {
    for (path, code, edit, readme) in [
        (
            "src/A.php",
            "<?php\nclass A {\n  public function addParser($parser) {}\n}\n",
            ("addParser", "addReader"),
            "```php\npublic function addParser($parser);\n```",
        ),
        (
            "run.sh",
            "serve \"${SHOP_HOST}\"\n",
            ("SHOP_HOST", "SHOP_NODE"),
            "Set `SHOP_HOST`.",
        ),
    ] {
        let reason = format!("`{}` was renamed to `{}`", edit.0, edit.1);
        assert_eq!(after_edit(path, code, edit, readme), [reason]);
    }
}
