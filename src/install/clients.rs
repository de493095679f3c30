//! Where each MCP client keeps its servers, and how it spells one.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::base::error::{Error, Result};

pub struct Client {
    pub name: &'static str,
    place: Place,
    path: &'static str,
    /// The key of the servers in the file.
    pub(super) section: &'static str,
}

#[derive(PartialEq)]
enum Place {
    /// The client starts servers in the project.
    Project,
    /// In the project too, which the client names with a variable.
    Workspace,
    Home,
    /// The system's folder for a user's settings.
    Settings,
}

const fn client(name: &'static str, place: Place, path: &'static str, section: &'static str) -> Client {
    Client { name, place, path, section }
}

/// Cline's editor extension and its command line share this file.
const CLINE: &str = ".cline/data/settings/cline_mcp_settings.json";

pub static CLIENTS: [Client; 10] = [
    client("claude-code", Place::Project, ".mcp.json", "mcpServers"),
    client("claude-desktop", Place::Settings, "Claude/claude_desktop_config.json", "mcpServers"),
    client("cline", Place::Home, CLINE, "mcpServers"),
    client("codex", Place::Project, ".codex/config.toml", "mcp_servers"),
    client("cursor", Place::Workspace, ".cursor/mcp.json", "mcpServers"),
    client("gemini", Place::Project, ".gemini/settings.json", "mcpServers"),
    client("opencode", Place::Project, "opencode.json", "mcp"),
    client("vscode", Place::Workspace, ".vscode/mcp.json", "servers"),
    client("windsurf", Place::Home, ".codeium/windsurf/mcp_config.json", "mcpServers"),
    client("zed", Place::Project, ".zed/settings.json", "context_servers"),
];

impl Client {
    pub(super) fn file(&self, root: &Path) -> Result<PathBuf> {
        let folder = match self.place {
            Place::Project | Place::Workspace => Some(root.to_owned()),
            Place::Home => dirs::home_dir(),
            Place::Settings => dirs::config_dir(),
        };
        let file = folder.ok_or_else(|| Error::new("your home folder is unknown").hint("set HOME"))?.join(self.path);
        Ok(self.preferred_file(&file).unwrap_or(file))
    }

    /// The file that the client reads in place of its usual one.
    fn preferred_file(&self, usual: &Path) -> Option<PathBuf> {
        let moved = |(variable, rest): (&str, &str)| {
            let value = PathBuf::from(std::env::var_os(variable).filter(|value| !value.is_empty())?);
            Some(if rest.is_empty() { value } else { value.join(rest) })
        };
        match self.name {
            "opencode" => Some(usual.with_extension("jsonc")).filter(|file| file.exists()),
            "cline" => [
                ("CLINE_MCP_SETTINGS_PATH", ""),
                ("CLINE_DATA_DIR", "settings/cline_mcp_settings.json"),
                ("CLINE_DIR", "data/settings/cline_mcp_settings.json"),
            ]
            .into_iter()
            .find_map(moved),
            // Windows gives a packaged program a settings folder of its own.
            "claude-desktop" => Some(dirs::data_local_dir()?.join("Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming"))
                .filter(|folder| folder.exists())
                .map(|folder| folder.join(self.path)),
            _ => None,
        }
    }

    /// A project's file is shared through git, so it holds no path of this machine. A user's file
    /// serves all projects, and desktop programs often lack the shell's PATH.
    pub(super) fn entry(&self, root: &Path, store: Option<&Path>) -> Result<(String, Value)> {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let (name, program, folder) = match self.place {
            Place::Project => ("sdl".into(), "sdl".into(), None),
            Place::Workspace => ("sdl".into(), "sdl".into(), Some("${workspaceFolder}".into())),
            Place::Home | Place::Settings => {
                let program =
                    std::env::current_exe().map_err(|cause| Error::new(format!("cannot find sdl itself: {cause}")))?;
                let project = text(root.file_name().unwrap_or_default().as_ref());
                let project = project.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
                // Two projects can have folders of one name.
                let tag = &blake3::hash(text(root).as_bytes()).to_hex()[..4];
                (format!("sdl-{project}-{tag}"), text(&program), Some(text(root)))
            }
        };
        let flags = [("-C", folder), ("--store", store.map(text))];
        let flags = flags.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
        let arguments: Vec<String> = flags.chain(["serve".into()]).collect();
        let entry = match self.name {
            "opencode" => json!({"type": "local", "command": ([vec![program], arguments].concat())}),
            "vscode" | "cursor" => json!({"type": "stdio", "command": program, "args": arguments}),
            _ => json!({"command": program, "args": arguments}),
        };
        Ok((name, entry))
    }
}
