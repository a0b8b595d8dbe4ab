package machine

import "testing"

func TestSlurmMemoryIsTheJobsOwn(t *testing.T) {
	for _, c := range []struct {
		name, perNode, perCPU, cpus string
		mebibytes                   uint64
	}{
		{"outside a job", "", "", "", 0},
		{"--mem", "500", "", "4", 500},
		{"--mem-per-cpu", "", "300", "4", 1200},
		{"--mem-per-cpu, submitted from a job with a small --mem", "100", "2000", "2", 4000},
		{"--mem, submitted from a job with a small --mem-per-cpu", "8000", "50", "2", 8000},
		{"--mem=0, which is the whole node", "0", "", "2", 0},
	} {
		t.Setenv("SLURM_MEM_PER_NODE", c.perNode)
		t.Setenv("SLURM_MEM_PER_CPU", c.perCPU)
		t.Setenv("SLURM_CPUS_ON_NODE", c.cpus)
		if got, _ := slurmMemory(); got != c.mebibytes<<20 {
			t.Errorf("%s: got %d MiB, want %d", c.name, got>>20, c.mebibytes)
		}
	}
}
