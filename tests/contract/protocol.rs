use crate::support::*;

/// From revision 2026-07-28 there is no handshake: each request says who sends it.
fn stateless(revision: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": revision,
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    params
}

#[test]
fn a_client_that_opens_with_initialize_gets_its_own_revision() {
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let server = Server::spawn(&World::new(), &[]);
        let hello = server.request(
            "initialize",
            json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}),
        );
        has(
            &hello["result"],
            json!({"protocolVersion": revision, "serverInfo": {"name": "emuprobe", "version": env!("CARGO_PKG_VERSION")}}),
        );
        server.notify("notifications/initialized", json!({}));
        assert_eq!(server.request("ping", json!({}))["result"], json!({}));
        has(&server.call("session_list", json!({})), json!({"sessions": []}));
    }
}

#[test]
fn revision_2026_07_28_needs_no_handshake() {
    let server = Server::spawn(&World::new(), &[]);
    let ask = |method: &str, params| server.request(method, stateless("2026-07-28", params))["result"].take();
    let found = ask("server/discover", json!({}));
    has(&found, json!({"capabilities": SURFACE["capabilities"], "instructions": SURFACE["instructions"]}));
    mentions(&found["supportedVersions"], "2026-07-28");
    for part in ["tools", "resources", "prompts"] {
        let listed = ask(&format!("{part}/list"), json!({}));
        assert!(listed[part] == SURFACE[part] && listed["resultType"] == "complete", "{part}");
        assert!(
            listed["ttlMs"].is_u64() && listed["cacheScope"].is_string(),
            "the revision requires cache hints on {part}"
        );
    }
    let called = ask("tools/call", json!({"name": "ppsspp_session_list", "arguments": {}}));
    has(&called, json!({"resultType": "complete", "structuredContent": {"sessions": []}}));
    let refusal = server.request("tools/list", stateless("2099-01-01", json!({})));
    mentions(&refusal["error"]["data"]["supported"], "2026-07-28");
}

#[test]
fn a_subscriber_hears_that_the_tools_changed() {
    let server = Server::spawn(&World::new(), &[]);
    let has_heard =
        |method: &str| server.notifications.lock().unwrap().iter().any(|message| message["method"] == method);
    server.request("server/discover", stateless("2026-07-28", json!({})));
    let listening = server
        .send("subscriptions/listen", stateless("2026-07-28", json!({"notifications": {"toolsListChanged": true}})));
    eventually(|| has_heard("notifications/subscriptions/acknowledged"));
    server.world.write("a.py", "");
    let entry = "{name: a, description: Does little., category: misc, path: a.py, input_model: In, output_model: Out, exposed: true}";
    server.world.configure("scripts.manifest.yaml", format!("scripts: [{entry}]"));
    server.send("tools/call", stateless("2026-07-28", json!({"name": "ppsspp_reload_scripts"}))).outcome().unwrap();
    eventually(|| has_heard("notifications/tools/list_changed"));
    server.cancel(listening);
}

#[test]
fn a_failure_is_text_alone_and_the_server_goes_on() {
    let server = World::new().serve(&[]);
    let result = server.begin("get_pc", json!({})).message()["result"].take();
    has(&result, json!({"isError": true, "structuredContent": null}));
    mentions(server.refuses("get_pcc", json!({}), "ARGS_INVALID"), "`ppsspp_get_pc`");
    has(&server.request("no/such/method", json!({})), json!({"error": {"code": -32601}}));
    has(&server.call("session_list", json!({})), json!({"sessions": []}));
}

#[test]
fn resources_show_the_only_session() {
    let read = |server: &Server, uri: &str| server.request("resources/read", json!({"uri": uri}));
    let idle = World::new().serve(&[]);
    mentions(&read(&idle, "ppsspp://registers")["error"]["message"], "[SESSION_NOT_FOUND]");
    mentions(&read(&idle, "ppsspp://nothing")["error"]["message"], "no such resource");
    let server = playing();
    for (uri, action) in [("ppsspp://game-state", "game_state"), ("ppsspp://registers", "registers")] {
        let data = server.call("query", json!({"action": action}))["data"].to_string();
        assert_eq!(
            read(&server, uri)["result"]["contents"],
            json!([{"uri": uri, "mimeType": "application/json", "text": data}])
        );
    }
}

#[test]
fn a_screenshot_comes_as_an_image_beside_its_file() {
    use base64::Engine;
    let server = playing();
    let result = server.begin("screenshot", json!({})).message()["result"].take();
    let saved = std::fs::read(text(&result["structuredContent"]["file_path"])).unwrap();
    has(
        &result["content"][1],
        json!({"type": "image", "mimeType": "image/png", "data": base64::prelude::BASE64_STANDARD.encode(saved)}),
    );
}

#[test]
fn prompts_fill_in_their_arguments_and_name_real_tools() {
    let (server, tools) = (World::new().serve(&[]), column(&SURFACE["tools"], "name"));
    let get = |name: &str, arguments| server.request("prompts/get", json!({"name": name, "arguments": arguments}));
    let mut prose = text(&SURFACE["instructions"]).to_owned();
    for name in ["memory-breakpoint-wizard", "memory-trace-wizard"] {
        let filled = get(name, json!({"address": "0x08900000"}))["result"]["messages"][0]["content"]["text"].take();
        assert!(text(&filled).contains("0x08900000") && !text(&filled).contains('{'), "{filled}");
        prose += text(&filled);
        mentions(get(name, json!({"address": "0", "purpose": "find the font"})), "Goal: find the font.");
        mentions(&get(name, json!({}))["error"]["message"], "needs `address`");
    }
    has(&get("wizard", json!({})), json!({"error": {"code": -32602}}));
    for word in prose.split(|c: char| c != '_' && !c.is_ascii_lowercase()).filter(|word| word.starts_with("ppsspp_")) {
        assert!(items(&tools).contains(&json!(word)), "{word}");
    }
}

#[test]
fn an_address_is_completed_from_known_names() {
    let server = World::new().serve(&[]);
    let many: String = (0..120).map(|index| format!("  many_{index}: 0x09000000\n")).collect();
    server.world.configure("addresses.yaml", format!("known_functions:\n  draw_text: 0x1E10\nknown_modules:\n{many}"));
    let complete = |name: &str, value: &str| {
        let params = json!({"ref": {"type": "ref/prompt", "name": "memory-trace-wizard"}, "argument": {"name": name, "value": value}});
        server.request("completion/complete", params)["result"]["completion"].take()
    };
    has(&complete("address", "DRAW"), json!({"values": ["draw_text"], "hasMore": false}));
    has(&complete("address", "0x088"), json!({"values": ["0x08805E10"]}));
    has(&complete("purpose", "draw"), json!({"values": []}));
    let cut = complete("address", "many");
    has(&cut, json!({"total": 120, "hasMore": true}));
    assert_eq!(items(&cut["values"]).len(), 100);
}

#[test]
fn a_request_that_cannot_be_parsed_gets_a_parse_error_with_its_id() {
    let server = World::new().serve(&[]);
    let nested = format!("{}{}", "[".repeat(200), "]".repeat(200));
    for value in [br#""\ud83d""#, &b"\"\x93\x94\x91\xE4\""[..], b"1e999", nested.as_bytes(), b"{unquoted"] {
        let reply = server.begin_raw("find_text", &[br#"{"text":"#, value, b"}"].concat()).message();
        has(&reply["error"], json!({"code": -32700}));
        mentions(&reply["error"]["message"], "[ARGS_INVALID]");
    }
    server.call("health", json!({}));
}

#[test]
fn a_request_with_too_many_values_is_refused_by_its_limit() {
    let server = World::new().serve(&[]);
    let steps = format!("[{}0]", "0,".repeat(2_000_000));
    for arguments in [format!(r#"{{"steps":{steps}}}"#), format!(r#"{{"steps":"{steps}"}}"#)] {
        let refusal = server.begin_raw("batch_step", arguments.as_bytes()).outcome().unwrap_err();
        assert!(refusal.starts_with("[ARGS_INVALID]") && refusal.contains("250000 values"), "{refusal}");
    }
}
