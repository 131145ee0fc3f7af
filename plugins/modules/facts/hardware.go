package main

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
)

func processors(s *survey, f *findings) {
	var (
		names, flags    []string
		sockets         = map[string]bool{}
		count           int64
		cores, siblings int64 = 1, 1
	)
	for key, v := range pairs(s.text("/proc/cpuinfo"), ":") {
		switch key {
		case "processor":
			count++
			names = append(names, v)
		case "model name", "Processor", "vendor_id", "Vendor", "cpu":
			names = append(names, v)
		case "physical id":
			sockets[v] = true
		case "cpu cores":
			cores = max(number(v), 1)
		case "siblings":
			siblings = number(v)
		case "flags":
			if flags == nil {
				flags = strings.Fields(v)
			}
		}
	}
	usable := s.system(abi.System{}).CPUs
	count = cmp.Or(count, int64(usable))
	f.set("processor", names)
	f.set("processor_count", cmp.Or(int64(len(sockets)), count))
	f.set("processor_cores", cores)
	f.set("processor_threads_per_core", max((siblings+cores/2)/cores, 1))
	f.set("processor_vcpus", count)
	f.set("processor_nproc", usable)
	if flags != nil {
		f.set("flags", flags)
	}
}

func memory(s *survey, f *findings) {
	text, found := s.read("/proc/meminfo")
	if !found {
		return
	}
	mb := map[string]int64{}
	for key, v := range pairs(text, ":") {
		mb[key] = number(v) / 1024
	}
	total, free, swap, swapFree := mb["MemTotal"], mb["MemFree"], mb["SwapTotal"], mb["SwapFree"]
	available := free + mb["Cached"] + mb["Buffers"]
	f.set("memtotal_mb", total)
	f.set("memfree_mb", free)
	f.set("swaptotal_mb", swap)
	f.set("swapfree_mb", swapFree)
	f.set("memory_mb", object(
		"real", object("total", total, "used", total-free, "free", free),
		"nocache", object("free", available, "used", total-available),
		"swap", object("total", swap, "free", swapFree, "used", swap-swapFree, "cached", mb["SwapCached"]),
	))
}

const dmiFolder = "/sys/devices/virtual/dmi/id/"

var (
	// dmiFacts each have the name of their file.
	dmiFacts = strings.Fields(`bios_date bios_vendor bios_version board_asset_tag board_name board_serial board_vendor
		board_version chassis_asset_tag chassis_serial chassis_vendor chassis_version product_name product_serial
		product_uuid product_version`)
	// chassisTypes are numbered as in the SMBIOS specification.
	chassisTypes = strings.Split("Unknown,Other,Unknown,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,"+
		"Laptop,Notebook,Hand Held,Docking Station,All In One,Sub Notebook,Space-saving,Lunch Box,Main Server Chassis,"+
		"Expansion Chassis,Sub Chassis,Bus Expansion Chassis,Peripheral Chassis,RAID Chassis,Rack Mount Chassis,"+
		"Sealed-case PC,Multi-system,CompactPCI,AdvancedTCA,Blade,Blade Enclosure,Tablet,Convertible,Detachable,"+
		"IoT Gateway,Embedded PC,Mini PC,Stick PC", ",")
)

func firmware(s *survey, f *findings) {
	for _, name := range dmiFacts {
		f.set(name, cmp.Or(s.text(dmiFolder+name), unknown))
	}
	f.set("system_vendor", cmp.Or(s.text(dmiFolder+"sys_vendor"), unknown))
	form := unknown
	if n, err := strconv.Atoi(s.text(dmiFolder + "chassis_type")); err == nil && n >= 0 && n < len(chassisTypes) {
		form = chassisTypes[n]
	}
	f.set("form_factor", form)
}

func uptime(s *survey, f *findings) {
	if text, found := s.read("/proc/uptime"); found {
		f.set("uptime_seconds", number(before(text, ".")))
	}
}
