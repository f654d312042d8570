//! A real Slurm cluster of one node, with its own configuration, key, socket and state.

use std::fs::{self, File, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::getuid;

use crate::support::{Scratch, succeed, text};

/// Nothing that works takes this long.
const PATIENCE: Duration = Duration::from_secs(90);
/// The daemons listen at the address of the host's name, which this makes loopback.
const LOCALHOST: &str = r#"#include <stdio.h>
int gethostname(char *name, size_t size) { return snprintf(name, size, "localhost") < 0; }
"#;

/// Running daemons. Dropping it ends its jobs and stops them.
pub struct Cluster {
    daemons: Vec<Child>,
    folder: Scratch,
}

impl Cluster {
    /// Starts one, with further lines for slurm.conf, and waits until its node takes jobs.
    pub fn start(further: &str) -> Self {
        let mut cluster = Self { daemons: Vec::new(), folder: Scratch::new() };
        let home = cluster.folder.path("");
        // munged insists that its clients can reach the socket.
        fs::set_permissions(&home, Permissions::from_mode(0o755)).unwrap();
        let home = home.display();
        cluster.folder.write("localhost.c", LOCALHOST);
        cluster.run("gcc -shared -fPIC localhost.c -o localhost.so");
        cluster.run(&format!("/usr/sbin/mungekey --keyfile={home}key"));
        let files = ["key-file=key", "socket=socket", "pid-file=munged.pid", "seed-file=seed"];
        let files = files.map(|file| format!("--{}", file.replace('=', &format!("={home}"))));
        cluster.spawn("munged", &format!("--foreground {}", files.join(" ")));
        cluster.wait_until("munged listens", || cluster.folder.path("socket").exists());

        let user = cluster.run("id --user --name");
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [controller, node] = listeners.map(|it| it.local_addr().unwrap().port());
        let settings = format!(
            "ClusterName=test
             SlurmctldHost=localhost(127.0.0.1)
             SlurmctldPort={controller}
             SlurmdPort={node}
             CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
             SlurmUser={user}
             SlurmdUser={user}
             AuthInfo=socket={home}socket
             StateSaveLocation={home}state
             SlurmdSpoolDir={home}spool
             SlurmctldPidFile={home}slurmctld.pid
             SlurmdPidFile={home}slurmd.pid
             ProctrackType=proctrack/linuxproc
             TaskPlugin=task/none
             MpiDefault=none
             MailProg=/bin/true
             SelectType=select/cons_tres
             SelectTypeParameters=CR_CPU
             SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
             SlurmdParameters=config_overrides
             NodeName=node1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2
             PartitionName=short Nodes=node1 Default=YES
             {further}
"
        );
        fs::write(cluster.configuration(), settings).unwrap();
        cluster.spawn("slurmctld", "-D");
        cluster.wait_until("slurmctld listens", || listens_on_loopback(controller));
        cluster.spawn("slurmd", "-D -N node1");
        cluster.wait_until("slurmd listens", || listens_on_loopback(node));
        cluster.wait_until("the node is idle", || cluster.run("sinfo -h -o %T") == "idle");
        cluster
    }

    /// The value of `SLURM_CONF` that leads to it.
    pub fn configuration(&self) -> PathBuf {
        self.folder.path("slurm.conf")
    }

    /// What a command prints, whose words are separated by blanks.
    pub fn run(&self, line: &str) -> String {
        let output = succeed(line, &mut assert_cmd::Command::from_std(self.command(line)));
        text(&output.unwrap().stdout).trim().to_owned()
    }

    /// Fails with the daemons' logs if the condition never comes true.
    pub fn wait_until(&self, what: &str, mut condition: impl FnMut() -> bool) {
        let started = Instant::now();
        while !condition() {
            if started.elapsed() > PATIENCE {
                let log = fs::read(self.folder.path("log")).unwrap();
                panic!("waited in vain until {what}\n{}", text(&log));
            }
            sleep(Duration::from_millis(50));
        }
    }

    fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap());
        command.args(words).env("SLURM_CONF", self.configuration());
        command.current_dir(self.folder.path(""));
        command
    }

    fn spawn(&mut self, daemon: &str, arguments: &str) {
        let log = File::options().create(true).append(true).open(self.folder.path("log")).unwrap();
        let mut command = self.command(&format!("/usr/sbin/{daemon} {arguments}"));
        command.env("LD_PRELOAD", self.folder.path("localhost.so"));
        self.daemons.push(command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // A job's processes would outlive the daemons. No step may panic, as the test may have.
        if self.daemons.len() == 3 {
            let _ = self.command(&format!("scancel --user={}", getuid().as_raw())).output();
            let started = Instant::now();
            while self.command("squeue -h").output().is_ok_and(|jobs| !jobs.stdout.is_empty())
                && started.elapsed() < PATIENCE
            {
                sleep(Duration::from_millis(100));
            }
        }
        for daemon in self.daemons.iter_mut().rev() {
            let _ = daemon.kill().and_then(|()| daemon.wait());
        }
    }
}

fn listens_on_loopback(port: u16) -> bool {
    let listener = format!("0100007F:{port:04X} 00000000:0000 0A");
    fs::read_to_string("/proc/net/tcp").unwrap().contains(&listener)
}
