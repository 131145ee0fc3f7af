package main

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/playwarden/playwarden/abi"
)

const osReleaseFile = "/etc/os-release"

// distro is how playbooks name a distribution, and which release file Ansible would say that it came from.
type distro struct {
	name, family  string
	file, variety string
	// marker is the text by which that file is recognised, where that is a fact.
	marker string
}

func debianLike(name string) distro { return distro{name, "Debian", osReleaseFile, "Debian", ""} }
func redHatLike(name string) distro {
	return distro{name, "RedHat", "/etc/redhat-release", "RedHat", ""}
}
func suseLike(name string) distro { return distro{name, "Suse", osReleaseFile, "SUSE", ""} }

// distros is keyed by the ID in os-release.
var distros = map[string]distro{
	"debian": debianLike("Debian"), "raspbian": debianLike("Debian"), "ubuntu": debianLike("Ubuntu"),
	"linuxmint": debianLike("Linux Mint"), "kali": debianLike("Kali"), "devuan": debianLike("Devuan"),
	"parrot": debianLike("Parrot"), "pop": debianLike("Pop!_OS"), "neon": debianLike("KDE neon"),
	"deepin": debianLike("Deepin"), "uos": debianLike("Uos"), "cumulus-linux": debianLike("Cumulus Linux"),

	"rhel":   {"RedHat", "RedHat", "/etc/redhat-release", "RedHat", "Red Hat"},
	"ol":     {"OracleLinux", "RedHat", "/etc/oracle-release", "OracleLinux", "Oracle Linux"},
	"amzn":   {"Amazon", "RedHat", osReleaseFile, "Amazon", ""},
	"centos": redHatLike("CentOS"), "rocky": redHatLike("Rocky"), "almalinux": redHatLike("AlmaLinux"),
	"fedora": redHatLike("Fedora"), "scientific": redHatLike("Scientific"), "cloudlinux": redHatLike("CloudLinux"),
	"alinux": redHatLike("Alibaba"), "eurolinux": redHatLike("EuroLinux"), "virtuozzo": redHatLike("Virtuozzo"),
	"openeuler": {"openEuler", "RedHat", osReleaseFile, unknown, ""},
	"euleros":   {"EulerOS", "RedHat", osReleaseFile, unknown, ""},

	"sles": suseLike("SLES"), "sles_sap": suseLike("SLES_SAP"), "sled": suseLike("SLED"), "sl-micro": suseLike("SL-Micro"),
	"opensuse-leap": suseLike("openSUSE Leap"), "opensuse-tumbleweed": suseLike("openSUSE Tumbleweed"),
	"opensuse-microos": suseLike("openSUSE MicroOS"),

	"arch":   {"Archlinux", "Archlinux", "/etc/arch-release", "Archlinux", ""},
	"alpine": {"Alpine", "Alpine", "/etc/alpine-release", "Alpine", ""},
	"gentoo": {"Gentoo", "Gentoo", "/etc/gentoo-release", "Gentoo", ""},
}

func osRelease(s *survey) map[string]string {
	return settings(cmp.Or(s.text(osReleaseFile), s.text("/usr/lib/os-release")))
}

// identify names the target's distribution. One that is not in the table takes the family of one that it is like.
func identify(s *survey) distro {
	release := osRelease(s)
	if s.exists(distros["arch"].file) {
		return distros["arch"]
	}
	if known, found := distros[strings.ToLower(release["ID"])]; found {
		return known
	}
	name := cmp.Or(release["NAME"], "OtherLinux")
	other := distro{name: name, family: name, file: osReleaseFile, variety: unknown}
	for like := range strings.FieldsSeq(strings.ReplaceAll(release["ID_LIKE"], "suse", "sles")) {
		if known, found := distros[like]; found {
			other.family = known.family
			break
		}
	}
	return other
}

// edition is one version of a distribution. An empty minor is no fact.
type edition struct{ version, minor, codename string }

func distribution(s *survey, f *findings) {
	d := identify(s)
	e := editionOf(s, d)
	if d.name == "CentOS" && e.codename == "Stream" {
		d.file, d.variety = "/etc/centos-release", "CentOS"
	}
	f.set("distribution", d.name)
	f.set("distribution_release", e.codename)
	f.set("distribution_version", e.version)
	f.set("distribution_major_version", before(e.version, "."))
	if e.minor != "" {
		f.set("distribution_minor_version", e.minor)
	}
	f.set("distribution_file_path", d.file)
	f.set("distribution_file_variety", d.variety)
	if d.name != "Archlinux" {
		f.set("distribution_file_parsed", true)
	}
	if d.marker != "" {
		f.set("distribution_file_search_string", d.marker)
	}
	f.set("os_family", d.family)
}

func editionOf(s *survey, d distro) edition {
	release := osRelease(s)
	debian, redHat := s.text("/etc/debian_version"), s.text("/etc/redhat-release")
	e := edition{version: cmp.Or(release["VERSION_ID"], unknown), codename: codename(release)}
	switch {
	case d.name == "Debian":
		e.minor = minorOf(debian)
		if release["ID"] == "debian" && (e.minor != "" || e.version == unknown) {
			e.version = cmp.Or(debian, unknown)
		}
	case d.name == "CentOS" && strings.Contains(release["NAME"], "Stream"):
		e.codename = "Stream"
	case d.name == "CentOS":
		for word := range strings.FieldsSeq(redHat) {
			if unicode.IsDigit(rune(word[0])) && minorOf(word) != "" {
				e.version = before(word, ".") + "." + minorOf(word)
			}
		}
	case d.name == "Amazon":
		e.minor = cmp.Or(minorOf(e.version), unknown)
	case d.name == "SLES" || d.name == "SLES_SAP" || d.name == "SLED":
		e.codename = cmp.Or(minorOf(e.version), "0")
	case d.family == "Suse":
		e.codename = minorOf(e.version)
	}
	return e
}

func minorOf(version string) string {
	_, rest, _ := strings.Cut(version, ".")
	return before(rest, ".")
}

func codename(release map[string]string) string {
	for _, key := range []string{"VERSION_CODENAME", "UBUNTU_CODENAME"} {
		if name, found := release[key]; found {
			return name
		}
	}
	if _, name, found := strings.Cut(release["VERSION"], "("); found {
		return before(name, ")")
	}
	return unknown
}

// lsb gives what lsb_release would. In the Debian family that may be a Python program, so its sources are read instead.
func lsb(s *survey, f *findings) {
	release, file, debian := osRelease(s), settings(s.text("/etc/lsb-release")), identify(s).family == "Debian"
	id, version := file["DISTRIB_ID"], file["DISTRIB_RELEASE"]
	description, name := file["DISTRIB_DESCRIPTION"], file["DISTRIB_CODENAME"]
	switch program := s.which("lsb_release"); {
	case program == "" || id != "":
	case debian:
		id, version = before(release["NAME"], " "), cmp.Or(release["VERSION_ID"], "n/a")
		description, name = release["PRETTY_NAME"], release["VERSION_CODENAME"]
	default:
		output, _ := s.output(program, "-a")
		said := settings(strings.ReplaceAll(output, ":\t", "="))
		id, version, description, name = said["Distributor ID"], said["Release"], said["Description"], said["Codename"]
	}
	if id == "" {
		f.set("lsb", object())
		return
	}
	f.set("lsb", object("id", id, "description", description, "release", version, "codename", name,
		"major_release", before(version, ".")))
}

// packageManagers are tried in order, for a distribution whose family does not settle the matter.
var packageManagers = []struct{ name, program string }{
	{"zypper", "/usr/bin/zypper"}, {"pacman", "/usr/bin/pacman"}, {"apk", "/sbin/apk"}, {"portage", "/usr/bin/emerge"},
	{"xbps", "/usr/bin/xbps-install"}, {"opkg", "/bin/opkg"}, {"swupd", "/usr/bin/swupd"}, {"urpmi", "/usr/sbin/urpmi"},
	{"dnf", "/usr/bin/dnf"}, {"dnf", "/usr/bin/microdnf"}, {"dnf5", "/usr/bin/dnf5"}, {"yum", "/usr/bin/yum"},
	{"apt", "/usr/bin/apt-get"},
}

var familyManagers = map[string]string{"Debian": "apt", "Suse": "zypper", "Archlinux": "pacman", "Alpine": "apk"}

func packageManager(s *survey, f *findings) {
	family, atomic := identify(s).family, s.exists("/run/ostree-booted")
	name := "unknown"
	for _, manager := range packageManagers {
		foreign := family == "RedHat" && !strings.HasPrefix(manager.name, "dnf") && manager.name != "yum"
		if program := s.stat(manager.program); program.Type == abi.Regular && name == "unknown" && !foreign {
			name = manager.name
			if strings.HasSuffix(program.Real, "/dnf5") {
				name = "dnf5"
			}
		}
	}
	if family == "RedHat" && atomic {
		name = "atomic_container"
	}
	f.set("pkg_mgr", cmp.Or(familyManagers[family], name))
}
