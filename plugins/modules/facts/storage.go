package main

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/mounttable"
	"github.com/playwarden/playwarden/sdk/module"
)

const sectorSize = 512

func mounts(s *survey, f *findings) {
	uuids, bound := diskLinks(s, "uuid"), map[string]bool{}
	for words := range rows(s.text("/proc/self/mountinfo"), 5) {
		bound[words[4]] = words[3] != "/"
	}
	var all []*module.Object
	for words := range rows(s.text("/proc/mounts"), 6) {
		device, point, kind, options := mounttable.Unescape(words[0]), mounttable.Unescape(words[1]), words[2], words[3]
		if isDevice := device[0] == '/' || device[0] == '\\' || strings.Contains(device, ":/"); !isDevice || kind == "none" {
			continue
		}
		if bound[words[1]] {
			options += ",bind"
		}
		mount := object("mount", point, "device", device, "fstype", kind, "options", options,
			"dump", number(words[4]), "passno", number(words[5]))
		addSpace(s, f, mount, point)
		mount.Set("uuid", "N/A")
		if device[0] == '/' && !strings.HasPrefix(device, "//") {
			if found := uuids[s.realName(device)]; len(found) > 0 {
				mount.Set("uuid", found[0])
			}
		}
		all = append(all, mount)
	}
	f.set("mounts", all)
}

func addSpace(s *survey, f *findings, mount *module.Object, point string) {
	reply := s.ask(question{"space", point}, func() abi.Op { return abi.Op{Space: &abi.Space{Path: point, TimeoutMS: s.timeoutMS()}} })
	if module.Is(reply.Error, abi.CodeTimeout) {
		mount.Set("note", "the file system did not answer within gather_timeout")
		f.warn("the size of " + point + " is not known: it did not answer within gather_timeout")
	}
	setSpace(mount, reply.Space)
}

func setSpace(mount *module.Object, space *abi.SpaceInfo) {
	if space != nil {
		total, available := int64(space.Blocks), int64(space.BlocksAvailable)
		mount.Set("size_total", space.FragmentSize*total).Set("size_available", space.FragmentSize*available)
		mount.Set("block_size", space.BlockSize).Set("block_total", total)
		mount.Set("block_available", available).Set("block_used", total-available)
		mount.Set("inode_total", space.Inodes).Set("inode_available", space.InodesAvailable)
		mount.Set("inode_used", space.Inodes-space.InodesAvailable)
	}
}

// diskLinks returns the names under /dev/disk/by-KIND, for each device.
func diskLinks(s *survey, kind string) map[string][]string {
	links := map[string][]string{}
	for _, link := range s.glob("/dev/disk/by-" + kind + "/*") {
		if device := s.realName(link); device != "" {
			links[device] = append(links[device], path.Base(link))
		}
	}
	return links
}

// disks holds what the facts of all block devices draw on.
type disks struct {
	*survey
	// links is keyed by one of linkKinds, and then by device.
	links map[string]map[string][]string
	// physical holds the device link of each disk that has hardware behind it, and partitions each one's start file.
	physical, partitions []string
}

var linkKinds = []string{"ids", "uuids", "labels", "masters"}

func devices(s *survey, f *findings) {
	masters := map[string][]string{}
	for _, slave := range s.glob("/sys/block/*/slaves/*") {
		masters[path.Base(slave)] = append(masters[path.Base(slave)], path.Base(path.Dir(path.Dir(slave))))
	}
	// A partition's name ends in its number, which spares the target a look into each of a disk's dozens of other entries.
	d := disks{survey: s, physical: s.glob("/sys/block/*/device"), partitions: s.glob("/sys/block/*/*[0-9]/start")}
	d.links = map[string]map[string][]string{
		"ids": diskLinks(s, "id"), "uuids": diskLinks(s, "uuid"), "labels": diskLinks(s, "label"), "masters": masters,
	}
	all := object()
	for _, folder := range s.glob("/sys/block/*") {
		all.Set(path.Base(folder), d.device(folder))
	}
	f.set("devices", all)
	f.set("device_links", d.links)
}

func (d disks) device(folder string) *module.Object {
	device := object("virtual", 1, "host", "")
	for _, name := range []string{"vendor", "model", "sas_address", "sas_device_handle", "serial"} {
		var v any
		if slices.Contains(d.physical, folder+"/device") {
			v = d.textOrNull(folder + "/device/" + name)
		}
		if v != nil || name != "serial" {
			device.Set(name, v)
		}
	}
	_, scheduler, _ := strings.Cut(d.text(folder+"/queue/scheduler"), "[")
	device.Set("removable", d.textOrNull(folder+"/removable"))
	device.Set("support_discard", d.textOrNull(folder+"/queue/discard_granularity"))
	device.Set("rotational", d.textOrNull(folder+"/queue/rotational")).Set("scheduler_mode", before(scheduler, "]"))
	device.Set("sectorsize", cmp.Or(d.text(folder+"/queue/logical_block_size"), strconv.Itoa(sectorSize)))
	for _, id := range d.links["ids"][path.Base(folder)] {
		if wwn, found := strings.CutPrefix(id, "wwn-"); found {
			device.Set("wwn", wwn)
		}
	}
	partitions := object()
	for _, start := range d.partitions {
		if part := path.Dir(start); path.Dir(part) == folder {
			uuid := orNull(cmp.Or(d.links["uuids"][path.Base(part)]...))
			partitions.Set(path.Base(part), d.extent(part, object("start", d.text(start), "sectorsize", sectorSize, "uuid", uuid)))
		}
	}
	return d.extent(folder, device.Set("partitions", partitions))
}

// extent adds what disks and partitions have in common.
func (d disks) extent(folder string, facts *module.Object) *module.Object {
	name, sectors, links := path.Base(folder), number(d.text(folder+"/size")), object()
	for _, kind := range linkKinds {
		links.Set(kind, d.links[kind][name])
	}
	var holders []string
	for _, master := range d.links["masters"][name] {
		if strings.HasPrefix(master, "dm-") {
			holders = append(holders, cmp.Or(d.text("/sys/block/"+master+"/dm/name"), master))
		}
	}
	return facts.Set("links", links).Set("sectors", sectors).Set("size", humanSize(sectors*sectorSize)).Set("holders", holders)
}

func humanSize(bytes int64) string {
	size, units := float64(bytes), []string{"Bytes", "KB", "MB", "GB", "TB", "PB", "EB"}
	for size >= 1024 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.2f %s", size, units[0])
}

// volumeReports say which columns each of LVM's programs is asked for, and which facts those become. The first column
// is the key.
var volumeReports = []struct{ program, columns, facts string }{
	{"lvs", "lv_name,lv_size,vg_name", "size_g vg"},
	{"vgs", "vg_name,vg_size,vg_free,lv_count,pv_count", "size_g free_g num_lvs num_pvs"},
	{"pvs", "pv_name,pv_size,pv_free,vg_name", "size_g free_g vg"},
}

func volumes(s *survey, f *findings) {
	if root := s.system(abi.System{}).UID == 0; s.which("vgs", "lvs", "pvs") == "" || !root {
		f.set("lvm", "N/A")
		return
	}
	lvm, folder := object(), path.Dir(s.which("vgs", "lvs", "pvs"))
	for _, report := range volumeReports {
		output, _ := s.output(folder+"/"+report.program, "--noheadings", "--nosuffix", "--units", "g", "--separator", ",", "-o", report.columns)
		entries, facts := object(), strings.Fields(report.facts)
		for line := range strings.Lines(output) {
			if columns := strings.Split(strings.TrimSpace(line), ","); len(columns) == len(facts)+1 {
				entry := object()
				for i, fact := range facts {
					entry.Set(fact, columns[i+1])
				}
				entries.Set(columns[0], entry)
			}
		}
		lvm.Set(report.program, entries)
	}
	f.set("lvm", lvm)
}

func iscsi(s *survey, f *findings) {
	f.set("iscsi_iqn", settings(s.text("/etc/iscsi/initiatorname.iscsi"))["InitiatorName"])
}

func nvme(s *survey, f *findings) {
	name := ""
	for words := range rows(s.text("/etc/nvme/hostnqn"), 1) {
		if name == "" && strings.HasPrefix(words[0], "nqn.") {
			name = words[0]
		}
	}
	f.set("hostnqn", name)
}

func fibreChannel(s *survey, f *findings) {
	var names []string
	for _, file := range s.glob("/sys/class/fc_host/*/port_name") {
		names = append(names, strings.TrimPrefix(s.text(file), "0x"))
	}
	f.set("fibre_channel_wwn", names)
}
