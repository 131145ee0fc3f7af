package journal

import (
	"os"
	"testing"
)

func TestAJournalMayEndAfterAnyRecord(t *testing.T) {
	file, err := os.Open("../../../../testdata/frozen/journal-v1/plain.journal")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var records [][]byte
	if _, err := format.Read(file, nil, collect(&records)); err != nil || len(records) == 0 {
		t.Fatalf("%d records and %v", len(records), err)
	}
	for count := range records {
		if _, err := readHistory(records[:count]); err != nil {
			t.Fatalf("%d records: %v", count, err)
		}
	}
}
