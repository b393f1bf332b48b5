#[path = "src/codegen/mod.rs"]
mod codegen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=schema");
    let out_dir = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    match codegen::read_folder("schema".as_ref()).and_then(|files| codegen::generate(&files)) {
        Ok(outputs) => outputs.iter().try_for_each(|(name, text)| std::fs::write(out_dir.join(name), text))?,
        Err(problem) => println!("cargo::error={problem}"),
    }
    Ok(())
}
