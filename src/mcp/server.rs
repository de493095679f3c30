//! Answers MCP requests, whichever transport brings them.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::checkout::Checkout;
use crate::base::error::Result;
use crate::store::index::Index;
use crate::tools::{self, Offer, Session};

const INSTRUCTIONS: &str = "A read-only index of this repository; use it instead of reading files. Stop at the first \
    rung that answers: symbol.search, symbol.getCard, code.getSkeleton, code.getHotPath, code.needWindow. A symbolId \
    is path:Type.name, an unambiguous name, or a file's path. In a card's lists, a name without a path is in the file \
    named before it, or else the card's own; +N counts the entries that a higher maxItems shows. Pass the etag of a \
    lower rung as proof.";

#[derive(Clone)]
pub struct Server {
    index: Arc<Mutex<Arc<Index>>>,
    /// Whether each call is answered from the store's latest build.
    follows_latest: bool,
    session: Arc<Session>,
    checkout: Option<Arc<Checkout>>,
}

impl Server {
    pub fn new(index: Index, follows_latest: bool, session: Session) -> Self {
        let checkout = follows_latest.then(|| Checkout::of(&index)).flatten().map(Arc::new);
        Self { index: Arc::new(Mutex::new(Arc::new(index))), follows_latest, session: Arc::new(session), checkout }
    }

    pub(super) fn for_another_client(&self) -> Self {
        Self { session: Arc::new(self.session.for_another_client()), ..self.clone() }
    }

    fn current(&self) -> Result<Arc<Index>> {
        let mut index = self.index.lock().expect("no holder panics");
        while self.follows_latest
            && let Some(latest) = index.store.latest()?.filter(|latest| *latest != index.at)
        {
            match Index::open(&index.store, latest.clone()) {
                Ok(opened) => *index = Arc::new(opened),
                Err(error) if index.store.latest()? == Some(latest) => return Err(error),
                Err(_) => {}
            }
        }
        Ok(index.clone())
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("sdl", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let offer = self.current().map(|index| Offer::of(&self.session, &index)).unwrap_or_default();
        let listed = self.session.listing.tools(offer).into_iter().map(|tool| {
            Tool::new(tool.name, tool.description, tool.schema)
                .with_annotations(ToolAnnotations::new().read_only(tool.is_read_only).open_world(false))
        });
        Ok(ListToolsResult::with_all_items(listed.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        // The protocol makes an unknown tool the request's fault, and a bad argument the tool's
        // result, which the model sees and can correct.
        tools::check_name(&request.name).map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        let server = self.clone();
        let call = move || {
            let started = Instant::now();
            let arguments = request.arguments.unwrap_or_default();
            let mut index = server.current()?;
            let reply = loop {
                let reply = tools::call(&server.session, &index, &request.name, arguments.clone());
                // A build and then `gc` can take an index away in the middle of a call.
                match reply.is_err().then(|| server.current()).transpose()? {
                    Some(newer) if newer.at != index.at => index = newer,
                    _ => break reply,
                }
            };
            let files = reply.as_ref().map(tools::Reply::files).unwrap_or_default();
            let warning = server.checkout.and_then(|checkout| checkout.warning(&index, files));
            super::allocator::after_call(started.elapsed());
            Ok((reply, warning))
        };
        let outcome =
            tokio::task::spawn_blocking(call).await.map_err(|e| ErrorData::internal_error(e.to_string(), None))?;
        let (reply, warning) = outcome.unwrap_or_else(|error| (Err(error), None));
        let content = |text: String| [text].into_iter().chain(warning).map(ContentBlock::text).collect();
        Ok(match reply {
            Ok(reply) => CallToolResult::success(content(reply.text())),
            Err(error) => CallToolResult::error(content(error.to_string())),
        }
        .into())
    }
}
