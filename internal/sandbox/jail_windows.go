package sandbox

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Level says what confinement is in force on this system.
func Level() string {
	return "a job object caps CPU time and the committed memory of each process, and no process is left behind; " +
		"the system does not block writes, the network or other programs"
}

func launchIfAsked() {}

type jail struct{ job windows.Handle }

func startJailed(p *Process, spec Spec) (*jail, error) {
	job, err := newJob(spec)
	if err != nil {
		return nil, err
	}
	j := &jail{job}
	p.cmd.Path, p.cmd.Args, p.cmd.Env = spec.Argv[0], spec.Argv, spec.Env
	// A virtual environment's python.exe starts the real one at once, so it must be in the job before it runs.
	p.cmd.SysProcAttr = &windows.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW}
	if err := p.cmd.Start(); err != nil {
		j.release()
		return nil, err
	}
	if err := j.adopt(uint32(p.Pid())); err != nil {
		_ = p.cmd.Process.Kill()
		_ = p.cmd.Wait()
		j.release()
		return nil, err
	}
	return j, nil
}

func newJob(spec Spec) (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	basic := &limits.BasicLimitInformation
	basic.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
	if spec.MemoryBytes > 0 {
		basic.LimitFlags |= windows.JOB_OBJECT_LIMIT_PROCESS_MEMORY
		limits.ProcessMemoryLimit = uintptr(spec.MemoryBytes)
	}
	if spec.CPU > 0 {
		basic.LimitFlags |= windows.JOB_OBJECT_LIMIT_PROCESS_TIME
		basic.PerProcessUserTimeLimit = spec.CPU.Nanoseconds() / 100
	}
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return 0, errors.Join(err, windows.CloseHandle(job))
	}
	return job, nil
}

// adopt puts a suspended process in the job and lets it run.
func (j *jail) adopt(pid uint32) error {
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE | windows.PROCESS_SUSPEND_RESUME
	process, err := windows.OpenProcess(access, false, pid)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if err := windows.AssignProcessToJobObject(j.job, process); err != nil {
		return err
	}
	status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess").Call(uintptr(process))
	if status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

func (j *jail) kill()    { _ = windows.TerminateJobObject(j.job, 1) }
func (j *jail) release() { _ = windows.CloseHandle(j.job) }
