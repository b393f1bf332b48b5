//! MCP's methods, each passed to the app on a thread of its own.

use super::transport::Stdio;
use crate::call::{Call, FOREGROUND};
use crate::contract::surface;
use crate::error::{Error, Result};
use crate::tools::{App, Family};
use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::watch;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

type Context = RequestContext<RoleServer>;
type Answer<T> = Result<T, ErrorData>;

/// Returns when the client goes or the process is asked to end, with every session stopped.
pub fn serve<F: Family>(app: &Arc<App<F>>) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(Error::file("the runtime".as_ref()))?;
    let is_closing = watch::Sender::new(false);
    runtime.block_on(async {
        let serving = async {
            match (Server { app: app.clone(), closing: is_closing.clone() }).serve(Stdio::open()).await {
                Ok(service) => drop(service.waiting().await),
                Err(error) => tracing::info!(%error, "the client left before it began"),
            }
        };
        tokio::select! { () = serving => {}, () = crate::platform::termination_request() => {} }
        // Calls still running are cancelled, and get to put the emulator back before it is let go.
        is_closing.send_replace(true);
        _ = tokio::time::timeout(Duration::from_secs(10), is_closing.closed()).await;
    });
    app.shut_down();
    runtime.shutdown_background();
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Progress {
    done: u64,
    total: u64,
    frame: Option<u64>,
}

struct Server<F: Family> {
    app: Arc<App<F>>,
    /// Each running call subscribes to it.
    closing: watch::Sender<bool>,
}

fn typed<T: DeserializeOwned>(value: impl Into<Value>) -> Answer<T> {
    serde_json::from_value(value.into()).map_err(|error| ErrorData::internal_error(error.to_string(), None))
}

fn refused(error: Error) -> ErrorData {
    ErrorData::invalid_params(error.to_string(), None)
}

impl<F: Family> Server<F> {
    async fn blocking<T: Send + 'static>(&self, work: impl FnOnce(&App<F>) -> T + Send + 'static) -> Answer<T> {
        let app = self.app.clone();
        tokio::task::spawn_blocking(move || work(&app))
            .await
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    /// Runs a tool on its own thread, passing cancellation in and progress out.
    async fn run(&self, tool: String, arguments: Value, context: &Context) -> Answer<(Result<Value>, Vec<Vec<u8>>)> {
        let (report, mut progress) = watch::channel(Progress::default());
        let frames = report.clone();
        let call = Call::new(FOREGROUND)
            .with_progress(move |done, total| report.send_modify(|it| (it.done, it.total) = (done, total)))
            .with_frames(move |frame| frames.send_modify(|it| it.frame = Some(frame)));
        let running = call.clone();
        let mut closing = self.closing.subscribe();
        let forward = async {
            let mut sent = 0.0;
            while let (Some(token), Ok(())) = (context.meta.get_progress_token(), progress.changed().await) {
                let Progress { done, total, frame } = *progress.borrow_and_update();
                // The number must rise with each notification, even within one step of a batch.
                let within_step = frame.filter(|_| done as f64 <= sent && done < total).map_or(0, |it| it + 1) as f64;
                let number = done as f64 + within_step / (within_step + 1e6);
                if number > sent {
                    sent = number;
                    let mut note = ProgressNotificationParam::new(token, number).with_total(total as f64);
                    note.message = frame.map(|frame| format!("frame {frame}"));
                    _ = context.peer.notify_progress(note).await;
                    tokio::time::sleep(PROGRESS_INTERVAL).await;
                }
            }
            std::future::pending().await
        };
        let relay_cancellation = async {
            tokio::select! { () = context.ct.cancelled() => {}, _ = closing.wait_for(|is_closing| *is_closing) => {} }
            call.cancel();
            std::future::pending().await
        };
        tokio::select! {
            outcome = self.blocking(move |app| (app.call(&running, &tool, arguments), running.take_images())) => outcome,
            never = forward => never,
            never = relay_cancellation => never,
        }
    }
}

impl<F: Family> ServerHandler for Server<F> {
    fn get_info(&self) -> ServerConfig {
        let mut info = ServerConfig::default();
        info.capabilities = typed(surface::capabilities()).unwrap_or_default();
        info.server_info = Implementation::new("emuprobe", env!("CARGO_PKG_VERSION"));
        info.instructions = Some(surface::instructions(F::catalog()).into());
        info
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, _: Context) -> Answer<ListToolsResult> {
        Ok(ListToolsResult::with_all_items(typed(self.blocking(App::tools).await?)?))
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Answer<CallToolResponse> {
        let (outcome, images) =
            self.run(request.name.into(), request.arguments.map_or(Value::Null, Value::Object), &context).await?;
        Ok(CallToolResponse::Complete(match outcome {
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
            Ok(value) => {
                // Some clients show only the text and some only the structure, so each is complete.
                let pictures = images.iter().map(|png| ContentBlock::image(crate::bytes::to_base64(png), "image/png"));
                let mut result = CallToolResult::success(
                    [ContentBlock::text(value.to_string())].into_iter().chain(pictures).collect(),
                );
                result.structured_content = Some(value);
                result
            }
        }))
    }

    async fn list_resources(&self, _: Option<PaginatedRequestParams>, _: Context) -> Answer<ListResourcesResult> {
        Ok(ListResourcesResult::with_all_items(typed(surface::resources(F::catalog()))?))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Answer<ReadResourceResponse> {
        let unknown =
            || ErrorData::resource_not_found(error!(ArgsInvalid, "there is no such resource").to_string(), None);
        let (tool, arguments) = surface::resource_call(F::catalog(), &request.uri).ok_or_else(unknown)?;
        let mut result = self.run(tool.into(), arguments, &context).await?.0.map_err(refused)?;
        let contents =
            json!([{"uri": request.uri, "mimeType": "application/json", "text": result["data"].take().to_string()}]);
        Ok(ReadResourceResult::new(typed(contents)?).into())
    }

    async fn list_prompts(&self, _: Option<PaginatedRequestParams>, _: Context) -> Answer<ListPromptsResult> {
        Ok(ListPromptsResult::with_all_items(typed(surface::prompts(F::catalog()))?))
    }

    async fn get_prompt(&self, request: GetPromptRequestParams, _: Context) -> Answer<GetPromptResponse> {
        let text =
            surface::prompt_text(F::catalog(), &request.name, &request.arguments.map_or(Value::Null, Value::Object))
                .map_err(refused)?;
        Ok(GetPromptResult::new(typed(json!([{"role": "user", "content": {"type": "text", "text": text}}]))?).into())
    }

    async fn complete(&self, request: CompleteRequestParams, _: Context) -> Answer<CompleteResult> {
        let ArgumentInfo { name, value, .. } = request.argument;
        let mut values = if name == "address" {
            self.blocking(move |app| F::complete_address(app, &value)).await?.map_err(refused)?
        } else {
            Vec::new()
        };
        let total = values.len();
        values.truncate(100);
        Ok(CompleteResult::new(typed(json!({"values": values, "total": total, "hasMore": total > 100}))?))
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let mut changes = self.app.tools_changed.subscribe();
        tokio::spawn(async move {
            while changes.changed().await.is_ok() && context.peer.notify_tool_list_changed().await.is_ok() {}
        });
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        let mut accepted = SubscriptionFilter::new();
        accepted.tools_list_changed = requested.tools_list_changed;
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Answer<()> {
        let mut changes = self.app.tools_changed.subscribe();
        let forward = async {
            while changes.changed().await.is_ok() {
                _ = context.sink().notify_tool_list_changed().await;
            }
        };
        tokio::select! { () = forward => {}, () = context.cancelled() => {} }
        Ok(())
    }
}
