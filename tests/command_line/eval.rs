use crate::failure;
use crate::support::*;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;

const ANSWER: &str = "It says こんばんは。";

fn lacks_curl() -> bool {
    skipped_unless(std::process::Command::new("curl").arg("--version").output().is_ok(), "curl")
}

/// Runs one card against a local endpoint with these replies. Gives the outcome, the report and each request.
fn run(api: &str, replies: Vec<Value>) -> (bool, String, Vec<(String, Value)>) {
    let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for reply in replies.iter().map(Value::to_string) {
            let mut stream = BufReader::new(listener.accept().unwrap().0);
            let head = stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            let head = head.collect::<Vec<_>>().join("\n").to_lowercase();
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap();
            sender.send((head, serde_json::from_reader(stream.by_ref().take(length)).unwrap())).unwrap();
            write!(
                stream.get_mut(),
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{reply}",
                reply.len()
            )
            .unwrap();
        }
    });
    let world = World::new().with("EMUPROBE_EVAL_KEY", "test-key").with("no_proxy", "127.0.0.1");
    let output =
        world.run(&["eval", "run", "--api", api, "--url", &url, "--model", "mock", "--max-turns", "2", "first-line"]);
    (
        output.status.success(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        requests.try_iter().collect(),
    )
}

/// The last one fails.
fn calls() -> impl Iterator<Item = (usize, (&'static str, Value))> {
    let start = json!({"action": "start", "iso_path": "demo", "paused": true});
    [
        ("ppsspp_session", start),
        ("ppsspp_wait_frames", json!({"frames": 30})),
        ("ppsspp_screenshot", json!({})),
        ("ppsspp_step", json!({})),
    ]
    .into_iter()
    .enumerate()
}

fn words(report: &str) -> String {
    report.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_model_works_through_the_openai_api() {
    if lacks_curl() {
        return;
    }
    let calls = calls().map(|(id, (name, input))| json!({"id": id.to_string(), "type": "function", "function": {"name": name, "arguments": input.to_string()}}));
    let messages = [
        json!({"role": "assistant", "tool_calls": calls.collect::<Vec<_>>()}),
        json!({"role": "assistant", "content": ANSWER}),
    ];
    let (has_passed, report, requests) =
        run("openai", messages.map(|message| json!({"choices": [{"message": message}]})).into());
    assert!(has_passed, "{report}");
    mentions(words(&report), "pass first-line 4 calls");
    let (head, body) = &requests[1];
    mentions(head, "authorization: bearer test-key");
    assert_eq!(column(&column(&body["tools"], "function"), "parameters"), column(&SURFACE["tools"], "inputSchema"));
    let messages = &body["messages"];
    assert_eq!(
        column(messages, "role"),
        json!(["system", "user", "assistant", "tool", "tool", "tool", "tool", "user"])
    );
    assert_eq!(messages[0]["content"], SURFACE["instructions"]);
    assert_eq!(messages[6]["tool_call_id"], "3");
    mentions(&messages[6]["content"], "[ARGS_INVALID]");
    mentions(&messages[7]["content"][0]["image_url"]["url"], "data:image/png;base64,iVBOR");
}

#[test]
fn a_model_works_through_the_anthropic_api() {
    if lacks_curl() {
        return;
    }
    let calls: Value = calls()
        .map(|(id, (name, input))| json!({"type": "tool_use", "id": id.to_string(), "name": name, "input": input}))
        .collect();
    let (has_passed, report, requests) =
        run("anthropic", vec![json!({"content": calls}), json!({"content": [{"type": "text", "text": ANSWER}]})]);
    assert!(has_passed, "{report}");
    mentions(report, "1 of 1 cards pass (100%)");
    mentions(World::new().output(&["eval", "list", "first-line"]), text(&requests[0].1["messages"][0]["content"]));
    let (head, body) = &requests[1];
    mentions(head, "x-api-key: test-key\nanthropic-version: ");
    has(body, json!({"model": "mock", "system": SURFACE["instructions"]}));
    assert_eq!(column(&body["tools"], "input_schema"), column(&SURFACE["tools"], "inputSchema"));
    let results = &body["messages"][2]["content"];
    assert_eq!(column(results, "tool_use_id"), column(&calls, "id"));
    assert_eq!(column(results, "is_error"), json!([false, false, false, true]));
    has(&results[2]["content"][1], json!({"type": "image", "source": {"media_type": "image/png"}}));
}

#[test]
fn a_run_fails_when_the_turns_run_out_or_the_endpoint_refuses() {
    if lacks_curl() {
        return;
    }
    let endless = json!({"content": [{"type": "tool_use", "id": "0", "name": "ppsspp_session_list", "input": {}}]});
    let (has_passed, report, requests) = run("anthropic", vec![endless; 3]);
    assert!(!has_passed && requests.len() == 2, "{report}");
    mentions(words(&report), "FAIL first-line 2 calls");
    let (has_passed, report, _) = run("openai", vec![json!({"error": {"message": "no such model"}})]);
    assert!(!has_passed);
    mentions(report, "no such model");
}

#[test]
fn another_agent_is_graded_from_its_evidence_and_answer() {
    let (world, grade) = (World::new(), ["eval", "grade", "."]);
    mentions(failure(&world, &grade), "0 of 0 cards");
    let server = world.serve(&["--evidence", "first-line.jsonl"]);
    let bytes = server.call("session_list", json!({})).to_string().len();
    world.write("first-line.txt", ANSWER);
    mentions(words(&world.output(&grade)), &format!("pass first-line 1 calls {bytes} bytes"));
    world.write("first-line.txt", "Good morning.");
    mentions(failure(&world, &grade), "the answer lacks");
    world.write("first-line.txt", ANSWER);
    (0..100).for_each(|_| _ = server.call("session_list", json!({})));
    mentions(failure(&world, &grade), "more than");
}
