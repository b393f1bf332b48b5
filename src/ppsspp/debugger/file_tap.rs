//! Follows the game's open files, so that a read can be told with its path and offset.

use std::collections::HashMap;

struct OpenFile {
    path: String,
    position: u64,
}

/// By descriptor.
#[derive(Default)]
pub(super) struct OpenFiles(HashMap<u32, OpenFile>);

impl OpenFiles {
    /// Takes note of a finished system call, and gives its line for the log. `opened` is the path given to an open.
    pub fn describe(&mut self, call: &str, arguments: [u32; 4], opened: &str, result: u32) -> String {
        let [descriptor, buffer, size, _] = arguments;
        let has_worked = result as i32 >= 0;
        let file = self.0.get_mut(&descriptor);
        let path = file.as_ref().map_or(format!("descriptor {descriptor}"), |file| file.path.clone());
        let what = match call.trim_start_matches("sceIo").trim_end_matches("Async") {
            "Open" => {
                if has_worked {
                    self.0.insert(result, OpenFile { path: opened.into(), position: 0 });
                }
                format!("open {opened} flags 0x{:X}", arguments[1])
            }
            "Close" => {
                self.0.remove(&descriptor);
                format!("close {path}")
            }
            verb @ ("Read" | "Write") => {
                let offset = file.as_ref().map_or("unknown".into(), |file| format!("0x{:X}", file.position));
                if let Some(file) = file.filter(|_| has_worked) {
                    file.position += u64::from(result);
                }
                format!("{} {path} offset {offset} buffer 0x{buffer:08X} size {size}", verb.to_lowercase())
            }
            _ => {
                if let Some(file) = file.filter(|_| has_worked) {
                    file.position = result.into();
                }
                format!("seek {path}")
            }
        };
        if has_worked { format!("{what} = {result}") } else { format!("{what} = error 0x{result:08X}") }
    }
}
