package main

import (
	"slices"
	"strings"
)

// sign is one piece of evidence for a technology: the file holds one of the texts, or with none it just exists.
// A text that starts with a newline matches at the start of an entry.
type sign struct {
	technology, file string
	texts            []string
}

func when(technology, file string, texts ...string) sign { return sign{technology, file, texts} }

// The signs of each list are in order of trust: the first that is seen gives virtualization_type.
var (
	containerSigns = []sign{
		when("docker", "/proc/1/cgroup", "/docker/", "/docker-"),
		when("lxc", "/proc/1/cgroup", "/lxc/", "/machine.slice/machine-lxc"),
		when("containerd", "/proc/1/cgroup", "/system.slice/containerd.service"),
		when("lxc", "/proc/1/environ", "container=lxc"),
		when("podman", "/proc/1/environ", "container=podman"),
		when("container", "/proc/1/environ", "\ncontainer="),
		when("docker", "/.dockerenv"),
		when("docker", "/.dockerinit"),
		when("podman", "/run/.containerenv"),
	}
	machineSigns = []sign{
		when("xen", "/proc/xen"),
		when("oVirt", dmiFolder+"sys_vendor", "oVirt"),
		when("RHEV", dmiFolder+"product_name", "RHEV Hypervisor"),
		when("kvm", dmiFolder+"product_name", "KVM", "Bochs", "AHV"),
		when("VMware", dmiFolder+"product_name", "VMware"),
		when("openstack", dmiFolder+"product_name", "OpenStack Compute", "OpenStack Nova"),
		when("xen", dmiFolder+"bios_vendor", "Xen"),
		when("virtualbox", dmiFolder+"bios_vendor", "innotek GmbH"),
		when("kvm", dmiFolder+"bios_vendor", "Amazon EC2", "DigitalOcean", "Hetzner"),
		when("kvm", dmiFolder+"sys_vendor", "QEMU", "Amazon EC2", "DigitalOcean", "Google", "Scaleway", "Nutanix"),
		when("KubeVirt", dmiFolder+"sys_vendor", "KubeVirt"),
		when("VirtualPC", dmiFolder+"sys_vendor", "Microsoft Corporation"),
		when("parallels", dmiFolder+"sys_vendor", "Parallels"),
		when("openstack", dmiFolder+"sys_vendor", "OpenStack Foundation"),
		when("kvm", "/proc/cpuinfo", "QEMU Virtual CPU", "Common KVM processor"),
		when("uml", "/proc/cpuinfo", "User Mode Linux"),
	}
	hostSigns = []sign{
		when("xen", "/proc/xen/capabilities", "control_d"),
		when("openvz", "/proc/bc"),
		when("kvm", "/proc/modules", "\nkvm "),
		when("virtualbox", "/proc/modules", "\nvboxdrv "),
		when("kvm", "/dev/kvm"),
	}
)

// seen returns the technologies whose signs the target shows.
func seen(s *survey, signs []sign) (technologies []string) {
	for _, sign := range signs {
		var shown bool
		if sign.texts == nil {
			shown = s.exists(sign.file)
		} else {
			content := "\n" + strings.ReplaceAll(s.text(sign.file), "\x00", "\n")
			shown = slices.ContainsFunc(sign.texts, func(text string) bool { return strings.Contains(content, text) })
		}
		if shown {
			technologies = append(technologies, sign.technology)
		}
	}
	return technologies
}

func virtualization(s *survey, f *findings) {
	guest, machines, host := seen(s, containerSigns), seen(s, machineSigns), seen(s, hostSigns)
	if name := s.text("/run/systemd/container"); name != "" {
		guest = append(guest, name)
	}
	if s.exists("/proc/vz") && !slices.Contains(host, "openvz") {
		guest = append(guest, "openvz")
	}
	if len(guest) > 0 {
		guest = append(guest, "container")
	}
	if slices.Contains(host, "xen") {
		machines = nil
	}
	guest = append(guest, machines...)
	kind, role := unknown, unknown
	if len(guest) > 0 {
		kind, role = guest[0], "guest"
	} else if len(host) > 0 {
		kind, role = host[0], "host"
	}
	f.set("virtualization_type", kind)
	f.set("virtualization_role", role)
	f.set("virtualization_tech_guest", slices.Compact(slices.Sorted(slices.Values(guest))))
	f.set("virtualization_tech_host", slices.Compact(slices.Sorted(slices.Values(host))))
}

// rootInodes are the numbers that the top folders of ext4, XFS and Btrfs have.
var rootInodes = []uint64{2, 128, 256}

func chroot(s *survey, f *findings) {
	own, first := s.stat("/"), s.stat("/proc/1/root/.")
	_, declared := variables(s).Get("debian_chroot")
	if first.Inode == 0 { // Only root may look there.
		f.set("is_chroot", declared || !slices.Contains(rootInodes, own.Inode))
		return
	}
	f.set("is_chroot", declared || own.Inode != first.Inode || own.Device != first.Device)
}
