//! Lists the aliases that frameworks define by themselves, and the modules that they make up.
//!
//! Such a framework writes them into a config that git ignores, so no file of the tree has them.
//!
//! Invariant: they hold only in a folder whose manifest depends on the framework, or that has its config file.

use std::collections::BTreeSet;

use super::aliases::{Alias, Aliases, Pattern, Precedence, VIRTUAL};
use super::packages::{Packages, dependency};
use super::{bundlers, files};
use crate::base::paths;

struct Framework {
    package: &'static str,
    /// Its config file is called `TOOL.config.js`.
    tool: Option<&'static str>,
    /// Each alias with its folder. Of two with the same name, the first that has the file wins.
    aliases: &'static [(&'static str, &'static str)],
    /// How the modules start that it makes up or brings along, separated by spaces.
    made_up: &'static str,
}

const FRAMEWORKS: [Framework; 10] = [
    Framework {
        package: "@sveltejs/kit",
        tool: Some("svelte"),
        aliases: &[("$lib", "./src/lib")],
        made_up: "$app $env $service-worker",
    },
    Framework {
        package: "nuxt",
        tool: Some("nuxt"),
        // Nuxt 4 keeps its sources in `app`, and earlier versions in the root.
        aliases: &[
            ("~", "./app"),
            ("~", "."),
            ("@", "./app"),
            ("@", "."),
            ("~~", "."),
            ("@@", "."),
            ("#shared", "./shared"),
            ("#server", "./server"),
        ],
        made_up: "#app #imports #components #build #head #vue-router #internal vue vue-router h3",
    },
    Framework { package: "next", tool: Some("next"), aliases: &[], made_up: "server-only client-only styled-jsx" },
    Framework { package: "@vue/cli-service", tool: Some("vue"), aliases: &[("@", "./src")], made_up: "" },
    Framework {
        package: "@docusaurus/core",
        tool: None,
        aliases: &[("@site", "."), ("@theme", "./src/theme")],
        made_up: "@theme @theme-original @theme-init @docusaurus @generated",
    },
    Framework {
        package: "quasar",
        tool: Some("quasar"),
        aliases: &[
            ("src", "./src"),
            ("app", "."),
            ("assets", "./src/assets"),
            ("boot", "./src/boot"),
            ("components", "./src/components"),
            ("layouts", "./src/layouts"),
            ("pages", "./src/pages"),
            ("stores", "./src/stores"),
        ],
        made_up: "#q-app",
    },
    Framework {
        package: "wxt",
        tool: Some("wxt"),
        aliases: &[("~", "."), ("@", "."), ("~~", "."), ("@@", ".")],
        made_up: "#imports",
    },
    Framework { package: "meteor-node-stubs", tool: None, aliases: &[], made_up: "meteor" },
    Framework { package: "unplugin-icons", tool: None, aliases: &[], made_up: "~icons" },
    Framework { package: "unocss", tool: None, aliases: &[], made_up: "uno.css" },
];

pub fn add(aliases: &mut Aliases, project_files: &[(&str, &str)], packages: &Packages) {
    let configs: Vec<&str> = project_files
        .iter()
        .map(|(path, _)| *path)
        .filter(|path| bundlers::is_config(paths::file_name(path)))
        .collect();
    for framework in &FRAMEWORKS {
        let dependents = packages.all().filter(|(_, manifest)| dependency(manifest, framework.package).is_some());
        let mut folders: BTreeSet<&str> = dependents.map(|(folder, _)| folder).collect();
        for &config in &configs {
            if framework.tool == Some(bundlers::tool_of(paths::file_name(config))) {
                folders.insert(paths::parent(config));
            }
        }
        for folder in folders {
            framework.add(aliases, folder);
        }
    }
}

impl Framework {
    fn add(&self, aliases: &mut Aliases, folder: &str) {
        let alias = |name: &str, target: &str, precedence| Alias {
            pattern: Pattern::Start(name.to_owned()),
            target: target.to_owned(),
            base: folder.to_owned(),
            precedence,
        };
        for (name, target) in self.aliases {
            aliases.add(folder, alias(name, target, Precedence::First));
        }
        for name in self.made_up.split_whitespace() {
            aliases.add(folder, alias(name, VIRTUAL, Precedence::Last));
        }
    }
}

/// Whether a relative specifier names the types that SvelteKit or React Router generate for a route.
pub fn is_generated_types(specifier: &str) -> bool {
    files::without_built_ending(paths::file_name(specifier)) == "$types" || specifier.contains("/+types/")
}
