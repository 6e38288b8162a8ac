//! Manifests that a few regular expressions can read.

use super::{HasFile, Manifest, all_captures, first_capture};

/// The usual targets of a Makefile, each after its purpose.
const MAKE_TARGETS: [(&str, &str); 5] = [
    ("Test", "test"),
    ("Test", "check"),
    ("Build", "build"),
    ("Build", "all"),
    ("Lint", "lint"),
];

pub fn go(text: &str, _: HasFile) -> Option<Manifest> {
    let mut manifest = Manifest {
        name: first_capture(r"(?m)^module (\S+)", text),
        dependencies: all_captures(r"(?m)^(?:require)?\s+(\S+) v\S+$", text),
        ..Manifest::default()
    };
    manifest.add_command("Test", "go test ./...");
    manifest.add_command("Build", "go build ./...");
    Some(manifest)
}

pub fn gem(text: &str, has_file: HasFile) -> Option<Manifest> {
    let field = |key: &str| first_capture(&format!(r#"\.{key}\s*=\s*["']([^"']+)"#), text);
    let mut manifest = Manifest {
        name: field("name"),
        description: field("summary"),
        dependencies: all_captures(r#"add_(?:runtime_)?dependency[ (]+["']([^"']+)"#, text),
        ..Manifest::default()
    };
    if let Some(name) = &manifest.name {
        manifest.add_entry_point("library", vec![format!("lib/{name}.rb")]);
    }
    if has_file(".rspec") {
        manifest.add_command("Test", "bundle exec rspec");
    } else {
        manifest.add_command("Test", "bundle exec rake test");
    }
    Some(manifest)
}

pub fn maven(text: &str, has_file: HasFile) -> Option<Manifest> {
    // The parent, the dependencies and the plugins have an `artifactId` too.
    let after_parent = text.rsplit("</parent>").next()?;
    let before_dependencies = after_parent.split("<dependenc").next()?;
    let own_fields = before_dependencies.split("<build>").next()?;
    let field = |tag: &str| first_capture(&format!("<{tag}>([^<]+)<"), own_fields);
    let mut manifest = Manifest {
        name: field("artifactId"),
        description: field("description"),
        ..Manifest::default()
    };
    let maven = if has_file("mvnw") { "./mvnw" } else { "mvn" };
    manifest.add_command("Test", format!("{maven} test"));
    manifest.add_command("Build", format!("{maven} package"));
    Some(manifest)
}

pub fn gradle(_: &str, has_file: HasFile) -> Option<Manifest> {
    let gradle = if has_file("gradlew") {
        "./gradlew"
    } else {
        "gradle"
    };
    let mut manifest = Manifest::default();
    manifest.add_command("Test", format!("{gradle} check"));
    manifest.add_command("Build", format!("{gradle} build"));
    Some(manifest)
}

pub fn swift(text: &str, _: HasFile) -> Option<Manifest> {
    let mut manifest = Manifest {
        name: first_capture(r#"name:\s*"([^"]+)""#, text),
        ..Manifest::default()
    };
    manifest.add_command("Test", "swift test");
    manifest.add_command("Build", "swift build");
    Some(manifest)
}

pub fn dotnet(text: &str, _: HasFile) -> Option<Manifest> {
    let mut manifest = Manifest {
        name: first_capture("<(?:AssemblyName|PackageId)>([^<$]+)<", text),
        description: first_capture("<Description>([^<]+)<", text),
        ..Manifest::default()
    };
    manifest.add_command("Test", "dotnet test");
    manifest.add_command("Build", "dotnet build");
    Some(manifest)
}

pub fn cmake(text: &str, _: HasFile) -> Option<Manifest> {
    let mut manifest = Manifest {
        name: first_capture(r"(?im)^project\s*\(\s*([\w-]+)", text),
        ..Manifest::default()
    };
    manifest.add_command("Build", "cmake -B build && cmake --build build");
    let signs_of_tests = ["enable_testing", "CTest", "add_test"];
    if signs_of_tests.iter().any(|sign| text.contains(sign)) {
        manifest.add_command("Test", "ctest --test-dir build");
    }
    Some(manifest)
}

pub fn make(text: &str, _: HasFile) -> Option<Manifest> {
    let targets = all_captures(r"(?m)^([a-z]+):", text);
    let mut manifest = Manifest::default();
    for (purpose, name) in MAKE_TARGETS {
        if targets.iter().any(|target| target == name) {
            manifest.add_command(purpose, format!("make {name}"));
        }
    }
    Some(manifest)
}
