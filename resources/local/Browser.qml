// The whole screen of one session: tabs, toolbar and pages.
// Items with a `role` appear in the accessibility tree, under their `label`.
import QtQuick
import QtWebEngine

Window {
    id: root
    required property WebEngineProfile profile
    required property string home
    readonly property int maxTabs: 12
    property list<Item> tabs
    property Item current: null
    readonly property string url: current?.view.url ?? ""
    readonly property bool loading: current?.view.loading ?? false
    readonly property bool asking: current?.asking ?? false
    readonly property bool scriptable: !!current && !current.asking && !current.crashed
    readonly property int pageTop: pages.y

    signal addressEntered(string text)
    signal loaded(string failure)
    signal interrupted
    signal evaluated(int ticket, string json)

    function load(address: string) {
        current.unblocked().url = address;
        current.takeKeys();
        showAddress();
    }
    function notify(message: string) {
        notice.label = message;
        noticeTimer.restart();
    }
    function command(name: string) {
        const step = by => select(tabs[(tabs.indexOf(current) + by + tabs.length) % tabs.length]);
        ({
            address: () => address.edit(),
            back: () => current.unblocked().goBack(),
            forward: () => current.unblocked().goForward(),
            reload: () => current.unblocked().reload(),
            stop: () => current.view.stop(),
            home: () => load(home),
            newTab: () => { if (addTab()) { load(home); address.edit(); } },
            closeTab: () => closeTab(current),
            nextTab: () => step(1),
            previousTab: () => step(-1)
        })[name]();
    }
    // Runs where the page's own scripts cannot interfere. `path` picks a nested frame by index.
    function evaluate(ticket: int, path: string, script: string) {
        const frame = JSON.parse(path).reduce((parent, index) => parent?.children[index], current.view.mainFrame);
        if (frame?.isValid)
            frame.runJavaScript(script, WebEngineScript.ApplicationWorld, json => evaluated(ticket, json || "null"));
        else
            evaluated(ticket, "null");
    }
    function describe(): string {
        // Rows and columns place their items only at the next paint, unless they are told to.
        const layOut = item => {
            Array.from(item.children).forEach(layOut);
            item.forceLayout?.();
        };
        const nodes = item => {
            if (!item.visible)
                return [];
            const children = Array.from(item.children).reduce((all, child) => all.concat(nodes(child)), []);
            // Qt shows a text box's suggestions in an overlay of its own, whose rows cannot be read.
            const suggestions = String(item.parent).startsWith("QQuickOverlay");
            if (!item.role && !suggestions)
                return children;
            const corner = item.mapToItem(null, 0, 0);
            return [{
                role: item.role ?? "List", name: item.label ?? "", value: item.value ?? null,
                focused: item.focused ?? false, truncated: suggestions,
                isInteractive: ["Button", "Edit", "TabItem"].includes(item.role),
                x: Math.round(corner.x), y: Math.round(corner.y),
                width: Math.round(item.width), height: Math.round(item.height), children
            }];
        };
        layOut(contentItem);
        return JSON.stringify(nodes(contentItem));
    }

    function addTab() {
        if (tabs.length >= maxTabs) {
            notify("No more than " + maxTabs + " tabs can be open.");
            return null;
        }
        const tab = tabMaker.createObject(pages, { browser: root });
        tabs.push(tab);
        select(tab);
        return tab;
    }
    function select(tab) {
        current = tab;
        tab.takeKeys();
        showAddress();
    }
    function closeTab(tab) {
        const index = tabs.indexOf(tab);
        tabs = Array.from(tabs).filter(other => other !== tab);
        if (!tabs.length) {
            addTab();
            load(home);
        } else if (current === tab) {
            select(tabs[Math.max(0, index - 1)]);
        }
        tab.destroy();
    }
    function showAddress() {
        if (!address.focused)
            address.value = String(current.view.url);
    }

    width: Screen.width
    height: Screen.height
    flags: Qt.FramelessWindowHint
    title: current?.view.title || "New tab"
    color: "#dde3ec"
    Component.onCompleted: addTab()

    Component { id: tabMaker; Tab {} }
    Connections {
        target: root.profile
        function onDownloadRequested() { root.notify("Downloads are turned off on this computer."); }
    }

    Row {
        x: 8
        y: 6
        Repeater {
            model: root.tabs
            Rectangle {
                id: handle
                required property Item modelData
                property string role: "TabItem"
                property string label: modelData?.view.title || "New tab"
                width: Math.min(240, (root.width - 60) / root.tabs.length)
                height: 32
                topLeftRadius: 9
                topRightRadius: 9
                color: modelData === root.current ? "white" : "transparent"
                MouseArea { anchors.fill: parent; onClicked: root.select(handle.modelData) }
                Text {
                    anchors { fill: parent; leftMargin: 14; rightMargin: 34 }
                    verticalAlignment: Text.AlignVCenter
                    text: handle.label
                    textFormat: Text.PlainText
                    elide: Text.ElideRight
                    font.pixelSize: 12
                    color: "#1c2330"
                }
                Control {
                    anchors.right: parent.right
                    label: "Close tab"
                    icon: "close"
                    onPressed: root.closeTab(handle.modelData)
                }
            }
        }
        Control { label: "New tab"; icon: "add"; onPressed: root.command("newTab") }
    }
    Rectangle {
        y: 38
        width: parent.width
        height: 45
        Row {
            x: 8
            y: 6
            spacing: 4
            Control { label: "Back"; icon: "back"; enabled: !!root.current?.view.canGoBack; onPressed: root.command(icon) }
            Control { label: "Forward"; icon: "forward"; enabled: !!root.current?.view.canGoForward; onPressed: root.command(icon) }
            Control { label: "Reload"; icon: "reload"; onPressed: root.command(icon) }
            Control { label: "Home"; icon: "home"; onPressed: root.command(icon) }
        }
        Field {
            id: address
            label: "Address and search bar"
            x: 158
            y: 5
            width: parent.width - x - 14
            onAccepted: root.addressEntered(value)
            onCancelled: root.current.takeKeys()
            onFocusedChanged: root.showAddress()
        }
        // Moves while a page loads, so that whoever watches the screen sees that it has not settled.
        Rectangle {
            anchors.bottom: parent.bottom
            visible: root.loading && !root.asking
            width: 320
            height: 3
            color: "#1f5fd0"
            Timer {
                interval: 50
                repeat: true
                running: parent.visible
                onTriggered: parent.x = (parent.x + 40) % root.width
                onRunningChanged: parent.x = 0
            }
        }
    }
    Item {
        id: pages
        y: 84
        width: parent.width
        height: parent.height - y
    }
    Rectangle {
        id: notice
        property string role: "Text"
        property string label
        visible: noticeTimer.running
        anchors { horizontalCenter: parent.horizontalCenter; bottom: parent.bottom; bottomMargin: 28 }
        width: noticeText.implicitWidth + 40
        height: 44
        radius: 8
        color: "#1c2330"
        Text {
            id: noticeText
            anchors.centerIn: parent
            text: notice.label
            textFormat: Text.PlainText
            font.pixelSize: 14
            color: "white"
        }
        MouseArea { anchors.fill: parent; onClicked: noticeTimer.stop() }
        Timer { id: noticeTimer; interval: 8000 }
    }
}
