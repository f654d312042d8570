//! `tilewright report`, and the files through which a report can be drawn again.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use itertools::Itertools;

use super::diagnostic::Diagnostic;
use super::files::{self, write_atomically};
use crate::report::{self, Findings, Page, Profile, Search};
use crate::search::{self, Journal};

const JOURNAL: &str = ".journal.jsonl";
const FINDINGS: &str = ".findings.json";
const PROFILE: &str = "profile.json";
/// The report of `tune`, and its table.
pub const TUNING_PAGE: &str = "report.html";
pub const TRIALS: &str = "trials.csv";
/// The report of `profile`, and its table.
pub const PROFILE_PAGE: &str = "profile.html";
pub const READINGS: &str = "profile.csv";

/// Draw the report of a run of tune or profile again
#[derive(Args)]
pub struct Report {
    /// The run's folder
    folder: PathBuf,
    /// Also write one plot as KIND.svg
    #[arg(long, value_name = "KIND", value_parser = report::PLOTS)]
    plot: Option<String>,
}

impl Report {
    pub fn run(self) -> Result<(), Diagnostic> {
        let (folder, mut pages) = (&self.folder, Vec::new());
        let searches = read_searches(folder)?;
        if !searches.is_empty() {
            pages.push((draw_searches(folder, &searches)?, TUNING_PAGE));
        }
        let path = folder.join(PROFILE);
        if path.exists() {
            let text = fs::read(&path).map_err(unreadable(&path))?;
            let profile = serde_json::from_slice(&text).map_err(unreadable(&path))?;
            pages.push((draw_profile(folder, &profile)?, PROFILE_PAGE));
        }
        if pages.is_empty() {
            let message = format!("{} holds no run of tune or profile", folder.display());
            return Err(
                Diagnostic::error(message).help("a run's folder is reports/NAME by default")
            );
        }
        let mut written = pages.iter().map(|(_, name)| folder.join(name)).collect_vec();
        if let Some(kind) = &self.plot {
            let svg = pages.iter().find_map(|(page, _)| page.plot(kind));
            let svg =
                svg.ok_or_else(|| Diagnostic::error(format!("this run has no {kind} plot")))?;
            let path = folder.join(format!("{kind}.svg"));
            write_atomically(&path, svg)?;
            written.push(path);
        }
        files::print(written.iter().map(|path| format!("{}\n", path.display())).join(""))
    }
}

/// Where a run writes: the folder that `--report` names, or else one named after the source.
pub fn folder_for(named: Option<&Path>, source: &Path) -> PathBuf {
    let usual = || Path::new("reports").join(source.file_stem().unwrap_or_default());
    named.map_or_else(usual, Path::to_owned)
}

/// Keeps what the journals lack, and draws the report.
pub fn save_searches(folder: &Path, mut searches: Vec<Search>) -> Result<(), Diagnostic> {
    for Search { name, findings, .. } in &mut searches {
        findings.journal = search::digest(fs::read(folder.join(format!("{name}{JOURNAL}")))?);
        write_atomically(&folder.join(format!("{name}{FINDINGS}")), serde_json::to_vec(findings)?)?;
    }
    draw_searches(folder, &searches).map(drop)
}

/// Keeps a profile, and draws its report.
pub fn save_profile(folder: &Path, profile: &Profile) -> Result<(), Diagnostic> {
    write_atomically(&folder.join(PROFILE), serde_json::to_vec(profile)?)?;
    draw_profile(folder, profile).map(drop)
}

fn draw_searches(folder: &Path, searches: &[Search]) -> Result<Page, Diagnostic> {
    let histories = searches.iter().map(|it| (it.name.clone(), &it.history)).collect_vec();
    write_atomically(&folder.join(TRIALS), search::trials_csv(&histories)?)?;
    let page = report::searches(searches)?;
    write_atomically(&folder.join(TUNING_PAGE), page.to_html()?)?;
    Ok(page)
}

fn draw_profile(folder: &Path, profile: &Profile) -> Result<Page, Diagnostic> {
    write_atomically(&folder.join(READINGS), profile.to_csv()?)?;
    let page = profile.to_page()?;
    write_atomically(&folder.join(PROFILE_PAGE), page.to_html()?)?;
    Ok(page)
}

fn read_searches(folder: &Path) -> Result<Vec<Search>, Diagnostic> {
    let mut searches = Vec::new();
    for entry in fs::read_dir(folder).map_err(unreadable(folder))? {
        let path = entry?.path();
        let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(JOURNAL));
        let Some(name) = name.map(str::to_owned) else { continue };
        let text = fs::read(&path).map_err(unreadable(&path))?;
        let (setting, history) = Journal::read(&text).map_err(unreadable(&path))?;
        if history.baseline.samples.is_empty() {
            continue;
        }
        // A run that was killed leaves none, or those of the run before it.
        let findings = fs::read(folder.join(format!("{name}{FINDINGS}"))).unwrap_or_default();
        let findings = serde_json::from_slice::<Findings>(&findings).ok();
        let findings = findings.filter(|it| it.journal == search::digest(&text));
        searches.push(Search { name, setting, history, findings: findings.unwrap_or_default() });
    }
    searches.sort_by_key(|it| (it.setting.region.clone(), it.name.len(), it.name.clone()));
    Ok(searches)
}

fn unreadable<E: std::fmt::Display>(path: &Path) -> impl FnOnce(E) -> Diagnostic {
    move |cause| Diagnostic::error(format!("cannot read {}: {cause}", path.display()))
}
