use super::*;

#[test]
fn what_was_never_the_projects_own_is_not_reported() {
    let project = committed(
        "
        //- app/main.py
        from requests import get_adapter
        import subprocess

        def main():
            get_adapter(os.path.expand_user('~'))
            subprocess.run(['git', 'push', '--force-with-lease'])
        //- README.md
        It is like `get_adapter`, `os.path.expand_user` and `--force-with-lease`.
        Write `my_handler` in `app/your_plugin.py`, set `HTTP_PROXY`, and `npm run dev`.
        ",
    );
    project.write("app/main.py", "def main():\n    pass\n");
    project.commit("Do less");
    assert_eq!(drift(&project), [""; 0]);
}

#[test]
fn an_imported_name_an_internal_member_and_a_flag_from_a_table_are_no_drift() {
    let options = "export interface Options {\n  retries: number\n  delay: number\n}\n";
    let project = Project::new("");
    project.write(
        "README.md",
        format!("Use `leftPad` and `--isolate`.\n```ts\n{options}```\n"),
    );
    project.write("src/options.ts", options);
    project.write(
        "src/cli.js",
        "const leftPad = require('left-pad')\ncli.option('--isolate')\n",
    );
    project.commit("Start");
    project.replace(
        "src/options.ts",
        "}",
        "  /** @internal */\n  cacheKey: string\n}",
    );
    project.write("src/cli.js", "addAll({\n  isolate: {},\n})\n");
    project.commit("Edit");
    let_time_pass(&project);
    assert_eq!(drift(&project), [""; 0]);
}

#[test]
fn text_about_the_past_is_not_reported() {
    let project = shop(
        "
        //- CHANGELOG.md
        Add `round_price`.
        //- docs/migration.md
        Look for `round_price`.
        //- docs/releases/1.2.md
        Add `round_price`.
        //- docs/announce/new.md
        Add `round_price`.
        //- docs/release-1.3.rst
        Add `round_price`.
        //- docs/profile.md
        On 2024-05-01 we timed `round_price`.
        ```
        130    0.001    round_price(price)
        ```
        //- docs/.gitignore
        round_price
        //- docs/api.md
        - `round_price`: rounds. **Deprecated** in 2.0.
        //- docs/index.rst
        .. toctree::

           round_price
        //- README.md
        `round_price` was removed in 2.0. We no longer have `round_price`.

        ## Upgrading from 1.x
        Look for `round_price`.

        ## Use
        The old name is gone. Call `round_price`.
        ",
    );
    assert_eq!(drift(&project), [format!("README.md:7 {RENAMED}")]);
}

#[test]
fn a_name_that_an_example_defines_is_its_own() {
    let readme = "//- README.md\n```python\ndef round_price(a, b, c):\n    pass\n\nround_price(1, 2, 3)\n```";
    assert_eq!(drift(&shop(readme)), [""; 0]);
}

#[test]
fn a_comment_silences_one_line_one_block_or_one_name() {
    let project = shop(
        "
        //- README.md
        Call `round_price`. <!-- wikic:ignore -->

        <!-- wikic:ignore -->
        ```python
        round_price(1)
        ```

        Call `round_price`. <!-- wikic:ignore other_name -->

        Call `round_price`. <!-- wikic:ignore round_price -->
        //- docs/use.rst
        .. wikic:ignore

        Call ``round_price``.
        ",
    );
    assert_eq!(drift(&project), [format!("README.md:8 {RENAMED}")]);
    assert_has(&project.ok(&["lint"]), &["<!-- wikic:ignore -->"]);
}

#[test]
fn a_file_that_is_not_checked_is_not_called_clean() {
    let project = shop("//- CHANGELOG.md\nAdd `round_price`.\n//- README.md\nCall `round_amount`.");
    for (path, notice) in [
        ("CHANGELOG.md", "not checked: it describes the past"),
        ("shop/tax.py", "not checked: it is not a README"),
        ("shop", "shop holds no doc"),
    ] {
        assert_has(&project.ok(&["lint", path]), &[notice]);
    }
    assert_lacks(&project.ok(&["lint", "README.md"]), &["not checked"]);
    project.write("wikic.toml", "[lint]\ndisable = [\"doc-drift\"]\n");
    assert_has(&project.ok(&["lint", "README.md"]), &["is disabled"]);
}

#[test]
fn a_name_that_the_tests_still_use_long_after_is_alive() {
    let project = shop("//- README.md\nCall `round_price`.\n//- tests/test_tax.py\nround_price(1)");
    assert_eq!(drift(&project), [format!("README.md:1 {RENAMED}")]);
    let_time_pass(&project);
    assert_eq!(drift(&project), [""; 0]);
}

#[test]
fn a_method_that_moved_to_a_base_or_to_another_file_is_still_there() {
    let project = committed(
        "
        //- web/app.py
        class App:
            def add_route(self):
                pass
        //- mux/mux.go
        package mux
        type Mux struct{}
        func (m *Mux) ServeAll() {}
        //- README.md
        Call `app.add_route`, `App.add_route` and `Mux.ServeAll`.
        ",
    );
    project.write(
        "web/base.py",
        "class Base:\n    def add_route(self):\n        pass\n",
    );
    project.write(
        "web/app.py",
        "from .base import Base\nclass App(Base):\n    pass\n",
    );
    project.write("mux/mux.go", "package mux\ntype Mux struct{}\n");
    project.write("mux/serve.go", "package mux\nfunc (m *Mux) ServeAll() {}\n");
    project.commit("Split");
    assert_eq!(drift(&project), [""; 0]);
}

#[test]
fn an_import_or_a_sites_link_need_not_be_a_path() {
    let project = committed(
        r#"
        //- packages/kit/core/index.ts
        export const core = 1
        //- docs/guide/start.md
        Start here.
        //- packages/docs/use.md
        Import `kit/core`.
        //- docs/use.md
        Import `kit/core`, and read [the guide](guide).
        "#,
    );
    project.write("packages/kit/src/index.ts", "");
    project.write("docs/en/index.md", "");
    project.git(&["mv", "packages/kit/core", "packages/kit/src/core"]);
    project.git(&["mv", "docs/guide", "docs/en/guide"]);
    project.commit("Move");
    assert_eq!(drift(&project), [""; 0]);
}

#[test]
fn a_package_that_was_copied_in_and_is_now_a_dependency_is_still_there() {
    let project = committed(
        "
        //- web/packages/pools/reply.py
        class RawReply:
            pass
        //- web/send.py
        from .packages import pools
        //- README.md
        You get a `pools.reply.RawReply`.
        ",
    );
    project.git(&["rm", "-rq", "web/packages"]);
    project.write("web/send.py", "import pools\n");
    project.commit("Depend on pools");
    assert_eq!(drift(&project), [""; 0]);
}

#[test]
fn a_quotation_a_loop_variable_and_a_librarys_name_are_not_the_projects() {
    let project = committed(
        r#"
        //- shop/tasks.py
        import babel
        def start_requests():
            pass
        def image_url():
            pass
        class init_catalog(babel.init_catalog):
            pass
        //- shop/globals.d.ts
        interface Globals { readonly isDefined: Ref<typeof import('library')['isDefined']> }
        //- README.md
        Write "Fix the hang in start_requests" as a title.
        Run `init_catalog`, and use `isDefined`.
        ```python
        for image_url in urls:
            print(image_url)
        ```
        Call start_requests first.
        "#,
    );
    project.write("shop/tasks.py", "");
    project.write("shop/globals.d.ts", "");
    project.commit("Do less");
    assert_eq!(
        drift(&project),
        ["README.md:7 `start_requests` was removed from shop/tasks.py"]
    );
}

#[test]
fn an_examples_everyday_function_and_a_link_from_the_sites_root_are_let_be() {
    let project = committed(
        "
        //- shop/tasks.py
        def add(x, y):
            return x + y
        //- api/index.html
        <p>Soon</p>
        //- docs/tasks.md
        See the [API](/api).
        ```python
        def add(x, y):
            return x + y
        ```
        ",
    );
    project.replace("shop/tasks.py", "(x, y)", "(x, y, z)");
    project.git(&["rm", "-q", "api/index.html"]);
    project.commit("Add more");
    assert_eq!(drift(&project), [""; 0]);
}

#[test]
fn a_program_that_a_manual_spells_out_is_the_readers_though_a_removed_folder_had_it_too() {
    let program =
        "package cmd\n\nvar (\n\tcfgFile string\n)\n\nfunc initConfig() {\n\tload(cfgFile)\n}\n";
    let prose = "Edit `cmd/root.go`, and set `cfgFile`.\n\nOurs is `gen/cmd/root.go`.\n";
    let project = Project::new("//- lib.go\npackage lib\n");
    project.write("gen/cmd/root.go", program);
    project.write("docs/guide.md", format!("{prose}\n```go\n{program}```\n"));
    project.write("docs/usage.md", prose);
    project.commit("Start");
    project.git(&["rm", "-rq", "gen"]);
    project.commit("Drop the generator");
    let mut found = drift(&project);
    assert_has(
        &found.join("\n"),
        &["docs/usage.md:1 `cfgFile`", "docs/usage.md:1 `cmd/root.go`"],
    );
    found.retain(|finding| finding.starts_with("docs/guide.md"));
    assert_eq!(found, ["docs/guide.md:3 `gen/cmd/root.go` was removed"]);
}

#[test]
fn credits_and_the_paths_that_a_command_prints_are_let_be() {
    let project = shop(
        "
        //- shop/old.py
        LIMIT = 1
        //- README.md
        ```console
        $ tidy shop/
        reformatted shop/old.py
        $ tidy --check \\
            shop/old.py
        ```
        ## Acknowledgements
        - Ana sped up `round_price`.
        ",
    );
    project.git(&["rm", "-q", "shop/old.py"]);
    assert_eq!(
        drift(&project),
        ["README.md:5 `shop/old.py` was removed by the uncommitted change"]
    );
}

#[test]
fn a_name_is_alive_in_a_template_an_editors_script_or_an_indented_macro() {
    for (path, text) in [
        ("plugin/shop.vim", "command! round_price :call Round()"),
        ("views/cart.twig", "{{ round_price(total) }}"),
        ("src/shop.h", "#  if defined(round_price)\n#  endif"),
    ] {
        let project = shop(&format!(
            "//- README.md\nCall `round_price`.\n//- {path}\n{text}"
        ));
        assert_eq!(drift(&project), [""; 0], "{path}");
    }
}

#[test]
fn a_flag_outlives_the_text_of_its_help_and_a_sites_page_its_html() {
    let project = committed(
        "
        //- lib/cli.js
        parse(`
          --watch  Run again on each change
        `, {
          watch: {
          },
        })
        //- docs/demo.html
        <p>Soon</p>
        //- docs/use.md
        Pass `--watch`, as in the [demo](demo.html).
        ",
    );
    project.replace("lib/cli.js", "--watch  Run again on each change", "");
    project.git(&["rm", "-q", "docs/demo.html"]);
    project.commit("Generate the help and the demo");
    assert_eq!(drift(&project), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_doc_is_not_called_unread() {
    let project = committed("//- README.md\nA shop.\n//- docs/use.md\nUse it.");
    std::os::unix::fs::symlink("../README.md", project.path("docs/index.md")).unwrap();
    let text = project.run(&["lint"]).text;
    assert!(!text.contains("not read"), "{text}");
}

#[test]
fn a_doc_or_section_that_is_only_named_like_credits_is_checked() {
    for (path, heading, count) in [
        ("docs/contributors/setup.md", "Setup", 1),
        ("docs/credits.md", "Credits", 1),
        ("docs/api.md", "Authors", 1),
        ("docs/queue.md", "Message acknowledgements", 1),
        ("README.md", "Contributors", 1),
        ("README.md", "Credits and thanks", 0),
        ("credits.md", "People", 0),
        ("docs/AUTHORS.md", "People", 0),
    ] {
        let project = shop(&format!("//- {path}\n# {heading}\n\nSee `round_price`."));
        assert_eq!(drift(&project).len(), count, "{path}: {heading}");
    }
}

#[test]
fn a_line_that_looks_like_a_directive_is_a_comment_where_there_are_no_macros() {
    for (path, count) in [
        ("shop/run.py", 1),
        ("shop/run.rb", 1),
        ("shop/run.yml", 1),
        ("shop/run.cpp", 0),
        ("shop/config.h.in", 0),
    ] {
        let project = committed(
            "//- README.md\nSet `MAX_RETRY_COUNT`.\n//- shop/limits.py\nMAX_RETRY_COUNT = 3",
        );
        project.write("shop/limits.py", "");
        project.write(path, "# if MAX_RETRY_COUNT\n# endif\n");
        project.commit("Do less");
        assert_eq!(drift(&project).len(), count, "{path}");
    }
}
