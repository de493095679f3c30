//! Knows where each MCP client keeps its servers, and how it spells one.
//!
//! Invariant: a project's file is shared through git, so its entry names neither the program nor the project by a
//! path of this machine. A user's file serves all projects, so its entry names both.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::base::error::{Error, Result};

pub struct Client {
    pub name: &'static str,
    place: Place,
    /// The path of the settings file, from its place.
    path: &'static str,
    /// The key of the servers in the file.
    pub(super) section: &'static str,
}

/// The folder that a client's settings are under.
enum Place {
    /// The project, in which the client also starts its servers.
    Project,
    /// The project, which the client must pass to a server through a variable.
    Workspace,
    Home,
    /// The system's folder for a user's settings.
    Settings,
}

/// How a client starts the server for one project.
struct Launch {
    server_name: String,
    program: String,
    /// The value of `-C`. It is absent if the server starts in the project.
    folder: Option<String>,
}

const fn client(name: &'static str, place: Place, path: &'static str, section: &'static str) -> Client {
    Client { name, place, path, section }
}

/// Cline's editor extension and its command line share this file.
const CLINE: &str = ".cline/data/settings/cline_mcp_settings.json";

pub static CLIENTS: [Client; 11] = [
    client("antigravity", Place::Home, ".gemini/config/mcp_config.json", "mcpServers"),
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
    /// The settings file for the project at `root`. It need not exist.
    pub(super) fn file(&self, root: &Path) -> Result<PathBuf> {
        let folder = match self.place {
            Place::Project | Place::Workspace => Some(root.to_owned()),
            Place::Home => dirs::home_dir(),
            Place::Settings => dirs::config_dir(),
        };
        let Some(folder) = folder else {
            return Err(Error::system("your home folder is unknown").hint("set HOME"));
        };
        let usual = folder.join(self.path);
        Ok(self.preferred_file(&usual).unwrap_or(usual))
    }

    /// The file that the client reads in place of its usual one.
    fn preferred_file(&self, usual: &Path) -> Option<PathBuf> {
        match self.name {
            "opencode" => if_it_exists(usual.with_extension("jsonc")),
            "antigravity" => antigravity_1_file(usual),
            "cline" => moved_cline_file(),
            "claude-desktop" => {
                // Windows gives a packaged program a settings folder of its own.
                let folder = dirs::data_local_dir()?.join("Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming");
                Some(if_it_exists(folder)?.join(self.path))
            }
            _ => None,
        }
    }

    /// The server's name, and its entry as this client spells it.
    pub(super) fn entry(&self, root: &Path, store: Option<&Path>) -> Result<(String, Value)> {
        let Launch { server_name, program, folder } = match self.place {
            Place::Project => Launch::for_any_machine(None),
            Place::Workspace => Launch::for_any_machine(Some("${workspaceFolder}")),
            Place::Home | Place::Settings => Launch::for_this_machine(root)?,
        };
        let mut arguments = Vec::new();
        if let Some(folder) = folder {
            arguments.extend(["-C".to_owned(), folder]);
        }
        if let Some(store) = store {
            arguments.extend(["--store".to_owned(), text_of(store)]);
        }
        arguments.extend(["serve".to_owned(), "--live".to_owned()]);

        let entry = match self.name {
            "opencode" => {
                let command_line = [vec![program], arguments].concat();
                json!({"type": "local", "command": command_line})
            }
            // Claude Code otherwise hides a server's tools until the model searches for them.
            "claude-code" => json!({"command": program, "args": arguments, "alwaysLoad": true}),
            "vscode" | "cursor" => json!({"type": "stdio", "command": program, "args": arguments}),
            _ => json!({"command": program, "args": arguments}),
        };
        Ok((server_name, entry))
    }
}

impl Launch {
    fn for_any_machine(folder: Option<&str>) -> Self {
        Self { server_name: "sdl".into(), program: "sdl".into(), folder: folder.map(String::from) }
    }

    fn for_this_machine(root: &Path) -> Result<Self> {
        // Desktop programs often lack the shell's PATH.
        let program = std::env::current_exe()
            .map_err(|cause| Error::system(format!("cannot find sdl itself: {cause}")).caused_by(cause))?;
        let folder = text_of(root);
        let folder_name = root.file_name().unwrap_or_default().to_string_lossy();
        let project = folder_name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        // Two projects can have folders of one name.
        let tag = &blake3::hash(folder.as_bytes()).to_hex()[..4];
        Ok(Self { server_name: format!("sdl-{project}-{tag}"), program: text_of(&program), folder: Some(folder) })
    }
}

/// The settings file of an Antigravity before 2.0, if no later one has made its own folder.
fn antigravity_1_file(usual: &Path) -> Option<PathBuf> {
    let usual_folder = usual.parent()?;
    if usual_folder.exists() {
        return None;
    }
    Some(if_it_exists(usual_folder.with_file_name("antigravity"))?.join(usual.file_name()?))
}

/// Cline's settings file, if an environment variable moves it.
fn moved_cline_file() -> Option<PathBuf> {
    if let Some(file) = path_in_variable("CLINE_MCP_SETTINGS_PATH") {
        return Some(file);
    }
    if let Some(data_folder) = path_in_variable("CLINE_DATA_DIR") {
        return Some(data_folder.join("settings/cline_mcp_settings.json"));
    }
    let folder = path_in_variable("CLINE_DIR")?;
    Some(folder.join("data/settings/cline_mcp_settings.json"))
}

fn path_in_variable(variable: &str) -> Option<PathBuf> {
    let value = std::env::var_os(variable)?;
    if value.is_empty() { None } else { Some(value.into()) }
}

fn if_it_exists(path: PathBuf) -> Option<PathBuf> {
    if path.exists() { Some(path) } else { None }
}

fn text_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
