dryRun: false
pods: true
drain: true
reap: true
